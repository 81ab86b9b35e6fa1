"""Gathers settings from their three sources, and refuses a key that it does not know."""

import difflib
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from laneway.agent.settings import runner_table
from laneway.loader import PREFIX, Given, checked, gather, variables_of, warn_of_typos
from laneway.secret_variables import secret_variables
from laneway.settings.connections import provider_settings
from laneway.settings.fields import General, Settings
from laneway.toml_file import DEFAULT_FILE, beside, with_plain_keys
from model.errors import Refused


def load(
    flags: Mapping[str, Any],
    environment: Mapping[str, str] = os.environ,
    default_file: Path | None = DEFAULT_FILE,
) -> Settings:
    """Load the settings, or raise `Refused`. A None flag or a blank variable is not set."""
    environment = {name: text.strip() for name, text in environment.items() if text.strip()}
    known = [*General.model_fields, *provider_settings()]
    warn_of_typos(environment, [*variables_of(known), *secret_variables()])
    sources = gather(known, flags, environment, default_file)
    given = _from_file(sources.file, sources.path, known) | sources.overrides
    return Settings(checked(General, given), given, environment)


def _from_file(file: Mapping[str, Any], path: Path, known: Collection[str]) -> dict[str, Given]:
    given = {}
    for name, value in file.items():
        if name == "runner":
            # Only the runner uses it, but a line that is added to the file's end lands there.
            runner_table(value, path)
            continue
        for variable in {name.upper(), PREFIX + name.upper()}.intersection(secret_variables()):
            raise Refused(f"{path}: {name} is a secret; set the variable {variable} instead")
        if name in ("connections", "destinations"):
            if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
                raise Refused(f"{path}: write each {name[:-1]} under its own [[{name}]]")
            value = [with_plain_keys(each, path) for each in value]
        elif name == "tenants":
            if not isinstance(value, dict) or not all(isinstance(x, dict) for x in value.values()):
                raise Refused(f"{path}: write each tenant's settings under its own [tenants.NAME]")
            value = {tenant: with_plain_keys(table, path) for tenant, table in value.items()}
        elif name not in known:
            hint = "".join(
                f"; did you mean {m}?" for m in difflib.get_close_matches(name, known, 1)
            )
            raise Refused(f"{path}: {name[:100]} is not a setting{hint}")
        elif name == "data_dir":
            value = beside(path, value)
        given[name] = Given(value, f"{path}: {name}")
    return given
