"""Says where a project's code comes from, though a command may have rewritten its settings."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import structlog

from laneway.agent.checkouts.git import read_git, settings_in
from laneway.agent.workspace.files import text_of
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.repository_urls import is_allowed

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Remotes:
    workspace: Workspace
    environment: Mapping[str, str]
    # The folders outside its checkout that every command may write.
    writable: Sequence[Path] = ()

    async def of(self, repository: Path, allowed: Sequence[str]) -> str | None:
        """Returns the remote that a person gave it, which the runner fetches with its credentials.

        Once a command has worked in it, that is the one that it had before, or an allowed one.
        """
        given = await self._configured(repository)
        if not self._was_writable(repository) or (given and is_allowed(given, allowed)):
            return given
        earlier = text_of(self._note(repository), self.workspace.own) or None
        if given and given != earlier:
            log.warning(
                "this remote was set after a command had worked in the project, so it is not"
                " used; to use it, add it to --allow-clone",
                project=self.workspace.shown(repository),
            )
        return earlier

    def note_writable(self, directory: Path, remote: str | None) -> None:
        """Call it before a command may write `directory`, with the remote that it has now."""
        (note := self._note(directory)).parent.mkdir(exist_ok=True)
        (draft := note.with_suffix(f".{os.getpid()}")).write_text(remote or "")
        draft.replace(note)

    def _note(self, directory: Path) -> Path:
        name = hashlib.sha256(os.fsencode(self.workspace.shown(directory))).hexdigest()[:32]
        return self.workspace.own / "remotes" / name

    def _was_writable(self, repository: Path) -> bool:
        folders = (repository, *repository.parents)
        return any(each.resolve() in folders for each in self.writable) or any(
            self._note(each).exists() for each in folders if self.workspace.root in each.parents
        )

    async def _configured(self, repository: Path) -> str | None:
        if not (text := text_of(repository / ".git" / "config", repository)):
            return None
        asking = ("--file=-", "--no-includes", "--null", "--get-regexp", r"^remote\..*\.url$")
        urls = settings_in(await read_git(self.environment, "config", *asking, stdin=text))
        url = urls.get("remote.origin.url") or (urls.popitem()[1] if len(urls) == 1 else None)
        return url and _absolute(url, repository)


def _absolute(url: str, repository: Path) -> str:
    is_relative = ":" not in url and not url.startswith(("/", "~"))
    return os.path.normpath(repository / url) if is_relative else url
