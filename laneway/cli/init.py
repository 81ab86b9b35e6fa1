"""`laneway init` asks all of its questions first, and only then writes anything."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import uvloop

from ingest.plugin import Plugin
from ingest.providers import PLUGINS
from ingest.transport.http import provider_session
from laneway import logs
from laneway.cli import stopping
from laneway.init import environment_file, settings_file
from laneway.init.connection import ConnectionForm
from laneway.init.provider_setup import ProviderSetup, set_up
from laneway.init.questions import choose_several, confirm
from laneway.settings import Settings, load
from laneway.toml_file import DEFAULT_FILE
from laneway.values import lowered
from model.errors import Refused
from model.program import PROGRAM
from model.sync.scope import DEFAULT_CONNECTION

_CONFIG = "LANEWAY_CONFIG"


def init(*, config: Path | None = None) -> None:
    """Ask for what is needed, try each credential, and write laneway.toml.

    Secrets never go into that file. It offers to save them in laneway.env, beside it.

    Parameters
    ----------
    config
        The settings file to write, where it is not ./laneway.toml.
    """
    logs.configure()
    environment = dict(os.environ)
    usual = Path(environment.pop(_CONFIG, "").strip() or DEFAULT_FILE)
    path = Path(os.path.expanduser(config or usual))  # noqa: PTH111 - it raises on an unknown ~user
    _require_writable(path)
    present, file_only = load({}, environment, path), load({}, {}, path)
    if path.exists() and not confirm(f"{path} exists. Add to it, and keep a copy?", default=False):
        raise Refused(f"{path} is as it was; to write another file, give --config")
    if not (setups := uvloop.run(_set_up_providers(present, file_only))):
        raise Refused("no provider was set up, so nothing was written")

    variables = {name: value for each in setups for name, value in each.variables.items()}
    changed = {
        name: value for name, value in variables.items() if present.environment.get(name) != value
    }
    secrets_path = path.with_name("laneway.env")
    question = f"\nSave the secrets in {secrets_path}, which only you can read?"
    saves_secrets = confirm(question, default=bool(changed))

    with stopping.postponed():
        _save_settings(path, setups)
        if loads_secrets := saves_secrets and _save_secrets(secrets_path, variables):
            changed = {}
    flag = f" --config {shlex.quote(str(path))}" if config else ""
    _print_next_steps(flag, secrets_path if loads_secrets else None, changed)


def _require_writable(path: Path) -> None:
    """Find out now, and not once every question has been answered."""
    if not os.path.isdir(path.parent):  # noqa: PTH112 - it raises where a folder may not be entered
        raise Refused(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK | os.X_OK) or (
        path.exists() and not os.access(path, os.W_OK)
    ):
        raise Refused(f"cannot write {path}: permission denied")


async def _set_up_providers(present: Settings, file_only: Settings) -> list[ProviderSetup]:
    plugins = {plugin.title: plugin for plugin in PLUGINS.values()}
    ready = [name for name, each in plugins.items() if ConnectionForm(each, present).has_credential]
    print("Nothing is written until the last answer, and Ctrl-C stops at any time.\n")
    setups = []
    async with provider_session() as http:
        for title in choose_several("Providers to mirror", list(plugins), ready):
            print(f"\n{title}")
            if _has_own_table(plugins[title], present):
                print("Its default connection is a [[connections]] table; edit that by hand.")
            elif setup := await set_up(plugins[title], present, file_only, http):
                setups.append(setup)
    return setups


def _has_own_table(plugin: Plugin[Any], settings: Settings) -> bool:
    tables = settings.given["connections"].value if "connections" in settings.given else ()
    return any(
        lowered(table.get("provider")) == plugin.provider.lower()
        and lowered(table.get("name", DEFAULT_CONNECTION)) == DEFAULT_CONNECTION
        for table in tables
    )


def _save_settings(path: Path, setups: Sequence[ProviderSetup]) -> None:
    settings = {name: value for each in setups for name, value in each.settings.items()}
    try:
        backup = settings_file.save(path, settings)
    except OSError as error:
        raise Refused(f"cannot write {path}: {error.strerror}") from None
    kept = f". The former file is {backup}" if backup else ""
    print(f"Wrote {path}, for {', '.join(each.title for each in setups)}{kept}.")


def _save_secrets(path: Path, variables: Mapping[str, str]) -> bool:
    try:
        left_out = environment_file.save(path, variables)
    except OSError as error:
        print(f"Cannot write {path}: {error.strerror}.")
        return False
    print(f"Wrote {path}. Keep it out of version control.")
    for name in left_out:
        print(f"It cannot hold the quotes in {name}; set that variable yourself.")
    return True


def _print_next_steps(flag: str, secrets_path: Path | None, changed: Mapping[str, str]) -> None:
    print("\nNext, run:\n")
    if secrets_path:
        print(f"  set -a; . {shlex.quote(str(secrets_path.absolute()))}; set +a")
    for name, value in changed.items():
        print(f"  export {name}=…" if value else f"  unset {name}")
    print(f"  {PROGRAM} doctor{flag}\n  {PROGRAM} serve{flag}")
