"""A runner's settings: from flags, then the environment, then `[runner]` in `laneway.toml`."""

import difflib
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr
from yarl import URL

from laneway.agent.command.tokens import TokenPrices, parse_prices
from laneway.agent.sandbox.hosts import parse_host
from laneway.data_dir import default_data_dir
from laneway.loader import Given, Sources, checked, gather, variables_of, warn_of_typos
from laneway.toml_file import DEFAULT_FILE, beside, with_plain_keys
from laneway.values import Duration, Entries, Lowered, Place
from model.errors import Refused

MAX_HOSTS = 100
_PREFIX = re.compile(r"(https?|ssh|git)://(git@)?\w[\w.:-]*(/\S*)?|file:///\S+|git@\w[\w.-]*:\S*")


def _server(given: str) -> str:
    """The address of any of the server's pages will do."""
    url = URL(given if "://" in given else f"http://{given}")
    if url.scheme not in ("http", "https") or not url.host or url.user or url.password:
        raise ValueError("write an address with no password, such as https://laneway.example.com")
    return str(
        url.with_path(re.sub(r"(/graphql|/mcp|/agents|/pipeline)?/*$", "", url.path))
    ).rstrip("/")


def _prefixes(given: tuple[str, ...]) -> tuple[str, ...]:
    prefixes = [each if re.match(r"\w+://|git@", each) else f"https://{each}" for each in given]
    if not all(map(_PREFIX.fullmatch, prefixes)):
        raise ValueError("write the start of a URL, such as https://github.com/acme/")
    return tuple(prefixes)


def _mapping(given: Any) -> Any:
    if isinstance(given, Mapping):
        return given
    pairs = [str(each).partition("=") for each in (given if type(given) is list else [given])]
    if not all(name.strip() and target.strip() for name, _, target in pairs):
        raise ValueError('write NAME=TARGET, such as "Leave Management=projects/leave"')
    return {name: target for name, _, target in pairs}


def _no_credentials(mapping: dict[str, str]) -> dict[str, str]:
    """A target can end up in a comment and in the project's docs."""
    if any(re.search(r"://(?!git@)[^/\s]*@", target) for target in mapping.values()):
        raise ValueError("take the credential out of the URL, and give it to git instead")
    return mapping


def _words(given: Any) -> Any:
    return shlex.split(given) if isinstance(given, str) else given


def _names(given: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name for entry in given for name in entry.split())
    if not all(re.fullmatch(r"[\w*?]+", name) for name in names):
        raise ValueError("write only a variable's name, such as ANTHROPIC_API_KEY, and export it")
    return names


def _hosts(given: tuple[str, ...]) -> tuple[str, ...]:
    try:
        hosts = list(map(parse_host, given))
    except ValueError:
        raise ValueError(
            "write a host, such as localhost:11434, npm.example.com, *.example.com or 10.1.0.0/16"
        ) from None
    if any(host.is_loopback and not host.port for host in hosts):
        raise ValueError("name the port on this machine, as in localhost:11434")
    if len(hosts) > MAX_HOSTS:
        raise ValueError(f"name at most {MAX_HOSTS} hosts; *.example.com stands for many")
    return tuple(map(str, hosts))


def _paths(given: Any) -> Any:
    """Take a list's entries as whole paths, since a folder's name may hold a comma."""
    entries = re.split(r"[,\n]", given) if isinstance(given, str) else given
    if not isinstance(entries, list | tuple):
        return [entries]
    return [text for each in entries if (text := str(each).strip())]


_Paths = Annotated[
    tuple[Annotated[Place, AfterValidator(Path.absolute)], ...], BeforeValidator(_paths)
]


class RunnerSettings(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, hide_input_in_errors=True)

    server: Annotated[str, AfterValidator(_server)] = "http://127.0.0.1:8420"
    name: str | None = None
    workspace: Place | None = None
    concurrency: int = Field(1, ge=1, le=64)
    worktrees: bool | None = None
    publish: bool = True
    allow_ci_changes: bool = False
    driver: Annotated[Literal["claude", "codex"] | None, Lowered] = None
    token_prices: Annotated[TokenPrices | None, BeforeValidator(parse_prices)] = None
    timeout: Duration = timedelta(hours=1)
    stall_timeout: Duration | None = None
    pause: Duration = timedelta(minutes=1)
    quick_failure: Duration = timedelta(seconds=15)
    allow_clone: Annotated[Entries, AfterValidator(_prefixes)] = ()
    project: Annotated[
        dict[str, str], BeforeValidator(_mapping), AfterValidator(_no_credentials)
    ] = {}
    brief: Place | None = None
    after_success: Annotated[tuple[str, ...], BeforeValidator(_words)] = ()
    hide_env: Entries = ()
    sandbox: bool = True
    pass_env: Annotated[Entries, AfterValidator(_names)] = ()
    plain_env: Annotated[Entries, AfterValidator(_names)] = ()
    allow_read: _Paths = ()
    allow_write: _Paths = ()
    allow_host: Annotated[Entries, AfterValidator(_hosts)] = ()

    _private_paths: tuple[Path, ...] = PrivateAttr(())

    @property
    def private_paths(self) -> tuple[Path, ...]:
        """Return the files of a server beside this runner, which no command may see."""
        return self._private_paths


def load(
    flags: Mapping[str, Any],
    environment: Mapping[str, str] = os.environ,
    default_file: Path | None = DEFAULT_FILE,
) -> RunnerSettings:
    """Raise `Refused` for a bad setting. A flag that is None or a blank variable is not set."""
    warn_of_typos(environment, variables_of([*RunnerSettings.model_fields, "token"]))
    sources = gather(RunnerSettings.model_fields, flags, environment, default_file)
    _refuse_misplaced(sources.file, sources.path)
    given = runner_table(sources.file.get("runner", {}), sources.path) | sources.overrides
    settings = checked(RunnerSettings, given)
    hidden = (*settings.hide_env, *_secret_variables(sources.file, sources.path))
    settings = settings.model_copy(update={"hide_env": hidden})
    settings._private_paths = (sources.path.absolute(), *_data_dirs(sources, environment))
    return settings


def _data_dirs(sources: Sources, environment: Mapping[str, str]) -> list[Path]:
    named = (
        environment.get("LANEWAY_DATA_DIR", "").strip(),
        beside(sources.path, sources.file.get("data_dir")),
    )
    given = (os.path.expanduser(each) for each in named if each and isinstance(each, str | Path))  # noqa: PTH111
    return [default_data_dir(), *(Path(each).absolute() for each in given)]


def runner_table(table: Any, path: Path) -> dict[str, Given]:
    if not isinstance(table, dict):
        raise Refused(f"{path}: write the runner's settings under [runner]")
    given, known = {}, RunnerSettings.model_fields
    for name, value in with_plain_keys(table, path).items():
        if name == "token":
            raise Refused(f"{path}: token is a secret; set the variable LANEWAY_TOKEN instead")
        if name not in known:
            hint = "".join(f"; try {each}" for each in difflib.get_close_matches(name, known, 1))
            raise Refused(f"{path}: runner.{name[:100]} is not a setting{hint}")
        if name in ("workspace", "brief"):
            value = beside(path, value)
        elif name in ("allow_read", "allow_write"):
            value = [beside(path, each) for each in _paths(value)]
        given[name] = Given(value, f"{path}: runner.{name}")
    return given


def _refuse_misplaced(names: Iterable[str], path: Path) -> None:
    """The rest of the file is the server's, but for what was clearly meant for the runner."""
    for name in names:
        for meant in difflib.get_close_matches(
            name, ["runner", *RunnerSettings.model_fields], 1, 0.8
        ):
            if meant != "runner":
                raise Refused(f"{path}: write {meant} under [runner]")
            if name != meant:
                raise Refused(f"{path}: {name} is not a setting; did you mean [runner]?")


def _secret_variables(file: Mapping[str, Any], path: Path) -> list[str]:
    """A runner beside a server may share its file and its environment."""
    listed = (file.get(name) for name in ("connections", "destinations"))
    tables = [table for each in listed if isinstance(each, list) for table in each]
    return [
        str(variable).strip()
        for table in tables
        if isinstance(table, dict)
        for key, variable in with_plain_keys(table, path).items()
        if key.endswith("_env")
    ]
