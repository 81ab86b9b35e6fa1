"""Builds the connections: each provider's default one, and those of `[[connections]]`."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ingest.plugin import ConnectionSettings, Plugin
from ingest.providers import PLUGINS
from laneway.loader import PREFIX, Given, checked
from laneway.settings.fields import Settings
from laneway.settings.tenants import with_agents
from laneway.values import Entries, checked_name, complaint, lowered
from laneway.wiring import ConnectionConfig
from model.errors import Refused
from model.store.access.tenants import BOOTSTRAP
from model.sync.scope import DEFAULT_CONNECTION

_BY_NAME = {provider.lower(): plugin for provider, plugin in PLUGINS.items()}
_ENTRIES: TypeAdapter[tuple[str, ...]] = TypeAdapter(Entries)
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]{0,99}")


def provider_settings() -> list[str]:
    names = [f"{name}_{field}" for name, plugin in _BY_NAME.items() for field in _plain(plugin)]
    return [*names, *(plugin.scope_setting for plugin in PLUGINS.values())]


def connections_of(settings: Settings) -> list[ConnectionConfig]:
    """Return every configured connection, or raise `Refused`."""
    listed = settings.given.get("connections", Given([], ""))
    named = [
        _named(table, f"{listed.source}, number {number}", settings.environment)
        for number, table in enumerate(listed.value, 1)
    ]
    found = [*filter(None, (_default(plugin, settings) for plugin in PLUGINS.values())), *named]
    names = [(each.plugin.title, each.name) for each in found]
    for title, name in names:
        if names.count((title, name)) > 1:
            raise Refused(f"two {title} connections are named {name!r}; rename one")
    return with_agents(found, settings)


def setting_name(plugin: Plugin[Any], field: str) -> str:
    return f"{plugin.provider.lower()}_{field}"


def given_for(plugin: Plugin[Any], settings: Settings) -> dict[str, Given]:
    """Return what is set for the provider's default connection, by field."""
    names = {field: setting_name(plugin, field) for field in _plain(plugin)}
    given = {field: settings.given[name] for field, name in names.items() if name in settings.given}
    for field in plugin.secret_fields:
        if secret := settings.environment.get(variable := plugin.variable(field)):
            given[field] = Given(secret, variable)
    return given


def scope_entries(listed: Given) -> tuple[str, ...]:
    try:
        return _ENTRIES.validate_python(listed.value)
    except ValidationError as error:
        raise Refused(f"{listed.source}: {complaint(error)[1]}") from None


def _default(plugin: Plugin[Any], settings: Settings) -> ConnectionConfig | None:
    own = checked(plugin.settings_type, given_for(plugin, settings))
    listed = settings.given.get(plugin.scope_setting, Given((), ""))
    scopes = _scopes(plugin, own, listed)
    if own.missing and scopes:
        raise Refused(f"{listed.source} needs a credential: set {own.missing}")
    return None if own.missing else _config(plugin, own, scopes)


def _named(table: Mapping[str, Any], place: str, env: Mapping[str, str]) -> ConnectionConfig:
    rest = dict(table)
    if not (plugin := _BY_NAME.get(lowered(str(rest.pop("provider", ""))))):
        raise Refused(f"{place}: set provider to one of {', '.join(_BY_NAME)}")
    name = checked_name(rest.pop("name", DEFAULT_CONNECTION))
    tenant = checked_name(rest.pop("tenant", BOOTSTRAP))
    listed = Given(rest.pop("scopes", ()), f"{place}: scopes")
    secret_keys = [f"{field}_env" for field in plugin.secret_fields]
    given = {}
    for key, value in rest.items():
        source = f"{place}: {key[:100]}"
        if key in _plain(plugin):
            given[key] = Given(value, source)
        elif key in secret_keys:
            given[key.removesuffix("_env")] = Given(secret_in(env, str(value), source), source)
        else:
            keys = ", ".join(
                ["provider", "name", "tenant", "scopes", *secret_keys, *_plain(plugin)]
            )
            raise Refused(f"{source} is not a key of a {plugin.title} connection; it has {keys}")
    settings = checked(plugin.settings_type, given).with_own_names(_own_names(plugin, rest))
    if needed := settings.missing:
        raise Refused(f"{place}: set {settings.in_own_names(needed)}")
    return _config(plugin, settings, _scopes(plugin, settings, listed), name, tenant)


def _own_names(plugin: Plugin[Any], table: Mapping[str, Any]) -> dict[str, str]:
    """Map each usual variable to the table's key, or for a secret to the variable that it names."""
    names = {f"{PREFIX}{plugin.variable(field)}": field for field in _plain(plugin)}
    keys = {"webhook_secret_env": "a variable that its webhook_secret_env names", **table}
    for field in plugin.secret_fields:
        names[plugin.variable(field)] = str(keys.get(f"{field}_env", f"{field}_env")).strip()
    return names


def _config(
    plugin: Plugin[Any],
    settings: ConnectionSettings,
    scopes: Mapping[str, str],
    name: str = DEFAULT_CONNECTION,
    tenant: str = BOOTSTRAP,
) -> ConnectionConfig:
    names = list(dict.fromkeys(scopes.values()))
    return ConnectionConfig(plugin, settings, name, tenant, names, entries=list(scopes))


def secret_in(environment: Mapping[str, str], variable: str, source: str) -> str:
    if (variable := variable.strip()) in environment:
        return environment[variable]
    # Someone may have pasted the secret itself.
    if not _VARIABLE.fullmatch(variable):
        raise Refused(f"{source} must be the name of a variable that is set, and not the secret")
    raise Refused(f"{source} names the variable {variable}, which is not set")


def _scopes(plugin: Plugin[Any], settings: ConnectionSettings, listed: Given) -> dict[str, str]:
    """Map each entry to the scope name that it stands for."""
    entries = scope_entries(listed)
    try:
        return {entry: plugin.parse_scope(entry, settings) for entry in entries}
    except Refused as error:
        raise Refused(f"{listed.source}: {error}") from None


def _plain(plugin: Plugin[Any]) -> list[str]:
    return [name for name in plugin.settings_type.model_fields if name not in plugin.secret_fields]
