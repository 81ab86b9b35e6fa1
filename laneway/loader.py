"""Gathers and checks settings, for the server and for the agent runner."""

import difflib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import structlog
from pydantic import BaseModel, ValidationError

from laneway.toml_file import DEFAULT_FILE, read_toml, with_plain_keys
from laneway.values import Place, complaint
from model.errors import Refused

log = structlog.get_logger()

PREFIX = "LANEWAY_"

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Given:
    """It holds a value as it came, and what to call its source in an error message."""

    value: Any
    source: str


@dataclass(frozen=True)
class Sources:
    """`overrides` are the flags and variables, which beat `file`. With no file, that is empty."""

    overrides: dict[str, Given]
    file: dict[str, Any]
    path: Path


class _File(BaseModel):
    config: Place


def gather(
    names: Iterable[str],
    flags: Mapping[str, Any],
    environment: Mapping[str, str],
    default_file: Path | None = DEFAULT_FILE,
) -> Sources:
    """Read the sources. A flag beats a variable; a None flag or blank variable is not set."""
    given = {
        name: Given(text, variable)
        for variable, name in variables_of(names).items()
        if (text := environment.get(variable, "").strip())
    } | {
        name: Given(value, f"--{name.replace('_', '-')}")
        for name, value in flags.items()
        if value is not None
    }
    if named := given.pop("config", None):
        path = checked(_File, {"config": named}).config
    elif default_file and default_file.exists():
        path = default_file
    else:
        return Sources(given, {}, DEFAULT_FILE)
    return Sources(given, with_plain_keys(read_toml(path), path), path)


def variables_of(names: Iterable[str]) -> dict[str, str]:
    """Map each variable to its setting, including `config`, which names the file."""
    return {f"{PREFIX}{name.upper()}": name for name in [*names, "config"]}


def warn_of_typos(variables: Iterable[str], known: Collection[str]) -> None:
    # Orchestrators add variables with this prefix by themselves, so a strange one is no error.
    for variable in variables:
        if variable.upper().startswith(PREFIX) and variable not in known:
            for meant in difflib.get_close_matches(variable.upper(), known, 1, 0.85):
                log.warning(f"{variable} is not a setting; did you mean {meant}?")


def checked(model: type[Model], given: Mapping[str, Given]) -> Model:
    """Build the model, or raise `Refused`, naming the flag, variable or key that is wrong."""
    try:
        return model.model_validate({name: each.value for name, each in given.items()})
    except ValidationError as error:
        name, reason = complaint(error)
        raise Refused(f"{given[name].source}: {reason}") from None
