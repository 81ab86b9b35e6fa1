"""Says where a project's code comes from, though a command may have rewritten its settings."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import structlog

from laneway.agent.checkouts.git import parse_git_config, read_git
from laneway.agent.workspace.files import read_within
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.repository_urls import is_allowed

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Remotes:
    workspace: Workspace
    environment: Mapping[str, str]
    # Every command may write these folders, outside its checkout.
    writable: Sequence[Path] = ()

    async def trusted_url(self, repository: Path, allowed: Sequence[str]) -> str | None:
        """Return the remote that a person set, which the runner fetches with its credentials.

        Once a command has worked in the clone, that is its earlier remote, or an allowed one.
        """
        given = await self._configured(repository)
        if not self._was_writable(repository) or (given and is_allowed(given, allowed)):
            return given
        earlier = read_within(self._record_file(repository), self.workspace.internal) or None
        if given and given != earlier:
            log.warning(
                "this remote was set after a command had worked in the project, so it is not"
                " used; to use it, add it to --allow-clone",
                project=self.workspace.relative(repository),
            )
        return earlier

    def record_before_run(self, directory: Path, remote: str | None) -> None:
        """Record the remote that `directory` has now, before a command may write there."""
        (record := self._record_file(directory)).parent.mkdir(exist_ok=True)
        (temporary := record.with_suffix(f".{os.getpid()}")).write_text(remote or "")
        temporary.replace(record)

    def _record_file(self, directory: Path) -> Path:
        name = hashlib.sha256(os.fsencode(self.workspace.relative(directory))).hexdigest()[:32]
        return self.workspace.internal / "remotes" / name

    def _was_writable(self, repository: Path) -> bool:
        folders = (repository, *repository.parents)
        records = (self._record_file(at) for at in folders if self.workspace.root in at.parents)
        is_allowed_write = any(each.resolve() in folders for each in self.writable)
        return is_allowed_write or any(record.exists() for record in records)

    async def _configured(self, repository: Path) -> str | None:
        if not (text := read_within(repository / ".git" / "config", repository)):
            return None
        asking = ("--file=-", "--no-includes", "--null", "--get-regexp", r"^remote\..*\.url$")
        urls = parse_git_config(await read_git(self.environment, "config", *asking, stdin=text))
        url = urls.get("remote.origin.url") or (urls.popitem()[1] if len(urls) == 1 else None)
        return url and _absolute(url, repository)


def _absolute(url: str, repository: Path) -> str:
    is_relative = ":" not in url and not url.startswith(("/", "~"))
    return os.path.normpath(repository / url) if is_relative else url
