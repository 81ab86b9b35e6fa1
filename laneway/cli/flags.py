"""Defines the flags that commands share. One left out falls to the environment, then the file."""

from dataclasses import asdict, dataclass, field, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from ingest.plugin import Plugin
from ingest.providers import PLUGINS
from laneway import logs
from laneway.settings import Settings, load


@Parameter(name="*", group="Database")
@dataclass(kw_only=True)
class DatabaseFlags:
    data_dir: Path | None = None
    """Where the private PostgreSQL keeps its data."""
    database_url: str | None = None
    """Use this PostgreSQL instead. Give one that holds a password as LANEWAY_DATABASE_URL."""
    config: Path | None = None
    """The settings file, where it is not ./laneway.toml."""


def _scope_flag(plugin: Plugin[Any]) -> tuple[str, Any, Any]:
    text = f"A comma list: each {plugin.title} {plugin.scope_noun}, such as {plugin.scope_example}."
    parameter = Parameter(help=text, group="Scopes")
    return plugin.scope_setting, Annotated[list[str] | None, parameter], field(default=None)


# Each registered provider brings its own flag.
if TYPE_CHECKING:
    MirrorFlags = DatabaseFlags
else:
    _fields = map(_scope_flag, PLUGINS.values())
    MirrorFlags = make_dataclass("MirrorFlags", _fields, bases=(DatabaseFlags,), kw_only=True)
    # Cyclopts looks inside no class of the standard library's, which this would count as.
    MirrorFlags.__module__ = __name__


def settings_from(flags: DatabaseFlags | None, **others: Any) -> Settings:
    """Load the settings and set logging up, or raise `Refused`."""
    logs.configure()
    settings = load((asdict(flags) if flags else {}) | others)
    logs.configure(settings.general.log_format, settings.general.log_level)
    return settings
