"""Sets one provider up, and works out what that puts in the file and in the environment."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp

from ingest.plugin import ConnectionSettings, Plugin
from laneway.init.connection import ConnectionForm, holds_login
from laneway.init.scopes import ScopeChooser
from laneway.loader import PREFIX
from laneway.settings import Settings
from laneway.settings.connections import scope_entries, setting_name


@dataclass(frozen=True, repr=False)
class ProviderSetup:
    """A setting of None is to be removed. A blank variable is set now, and must not stay so."""

    title: str
    settings: Mapping[str, str | list[str] | None]
    variables: Mapping[str, str]


async def set_up(
    plugin: Plugin[Any], present: Settings, file_only: Settings, session: aiohttp.ClientSession
) -> ProviderSetup | None:
    """Return None if the person gives up. `file_only` lacks what the environment overrides."""
    entries = [*_scope_entries(plugin, file_only), *_scope_entries(plugin, present)]
    if not (connected := await ConnectionForm(plugin, present).connect(session)):
        return None
    own, source = connected
    scopes = await ScopeChooser(plugin, own, source).choose(dict.fromkeys(entries))
    addresses, defaults = _addresses(plugin, own), _addresses(plugin, plugin.settings_type())
    # A variable beats the file, so one that says something else would undo the answer.
    outdated = {
        variable: ""
        for name, text in (addresses | {plugin.scope_setting: ",".join(scopes)}).items()
        if (variable := f"{PREFIX}{name.upper()}") in present.environment
        and present.environment[variable].rstrip("/") != text
    }
    unusual = {name: None if text == defaults[name] else text for name, text in addresses.items()}
    return ProviderSetup(
        plugin.title,
        {**unusual, plugin.scope_setting: scopes},
        outdated | _secrets(plugin, own, present),
    )


def _scope_entries(plugin: Plugin[Any], settings: Settings) -> tuple[str, ...]:
    listed = settings.given.get(plugin.scope_setting)
    return scope_entries(listed) if listed else ()


def _addresses(plugin: Plugin[Any], own: ConnectionSettings) -> dict[str, str]:
    """Leave out an address that holds a password, which stays wherever it was set."""
    site = [plugin.site_question.field] if plugin.site_question else []
    return {
        setting_name(plugin, field): str(value or "").rstrip("/")
        for field in (*site, "api_url")
        if hasattr(own, field) and not holds_login(value := getattr(own, field))
    }


def _secrets(plugin: Plugin[Any], own: ConnectionSettings, present: Settings) -> dict[str, str]:
    secrets = {plugin.variable(field): getattr(own, field) for field in plugin.secret_fields}
    return {
        variable: secret.get_secret_value() if secret else ""
        for variable, secret in secrets.items()
        if secret or variable in present.environment
    }
