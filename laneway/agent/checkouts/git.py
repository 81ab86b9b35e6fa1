"""The ways in which the runner runs git: in its own repositories, or confined in any other."""

import asyncio
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import DEVNULL, PIPE

from laneway.agent.errors import AttemptFailed, RunnerError
from laneway.agent.process.launcher import Exit, Launcher, Output
from laneway.agent.sandbox.access import Access, NotStarted
from laneway.agent.workspace.repository_urls import without_credentials

CLONE_SECONDS = 1800
FETCH_SECONDS = 120
_SETTINGS = (
    *("core.hooksPath=/dev/null", "core.fsmonitor=false", "safe.bareRepository=explicit"),
    # Checkouts borrow objects that the mirror's own branches may no longer reach.
    "gc.pruneExpire=never",
    # The guard would kill a process that is left in the background.
    *("gc.autoDetach=false", "maintenance.autoDetach=false"),
)
_GIT = ("git", *(word for setting in _SETTINGS for word in ("-c", setting)))
_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}


def repository_of(directory: Path, within: Path) -> Path | None:
    """The top of its checkout. The workspace's own repository, if it is one, is no project's."""
    folders = (each for each in (directory, *directory.parents) if within in each.parents)
    return next((each for each in folders if os.path.lexists(each / ".git")), None)


async def read_git(
    environment: Mapping[str, str], *arguments: str | Path, stdin: str = ""
) -> str | None:
    """Returns all that a quick command prints, or None if it fails. It must change nothing."""
    try:
        process = await asyncio.create_subprocess_exec(
            *_GIT, *arguments, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd="/", env=environment
        )
    except FileNotFoundError:
        raise RunnerError("cannot start git: there is no such command") from None
    printed, _ = await process.communicate(stdin.encode())
    return None if process.returncode else printed.decode(errors="replace")


def settings_in(listed: str | None) -> dict[str, str]:
    """Reads what `git config --null` printed."""
    entries = (entry.partition("\n") for entry in (listed or "").split("\0") if entry)
    return {name: value for name, _, value in entries}


@dataclass(frozen=True, slots=True)
class Git:
    launcher: Launcher

    def holding(self, locks: Sequence[int]) -> "Git":
        """Its processes inherit these locks as well, and so keep them if the runner dies."""
        return Git(replace(self.launcher, locks=[*self.launcher.locks, *locks]))

    async def run(
        self, repository: Path, *arguments: str | Path, doing: str, seconds: float = CLONE_SECONDS
    ) -> str:
        """Runs git unconfined, so no command may ever have been able to write `repository`."""
        launcher = replace(self.launcher, environment={**self.launcher.environment, **_ENVIRONMENT})
        command = [*_GIT, *_bare(repository), *map(str, arguments)]
        ended = await launcher.run(command, repository, output := Output(), seconds)
        return _printed(ended, output, doing)

    async def read(self, repository: Path, *arguments: str) -> str | None:
        environment = self.launcher.environment
        return await read_git(environment, "-C", repository, *_bare(repository), *arguments)

    async def commit_at(self, repository: Path, reference: str) -> str | None:
        found = await self.read(
            repository, "rev-parse", "-q", "--verify", f"{reference}^{{commit}}"
        )
        return found and found.strip()

    async def confined(
        self, access: Access, script: str, *arguments: str | Path, doing: str
    ) -> str:
        """Runs a shell script in the sandbox."""
        command = ["/bin/sh", "-ec", script, "sh", *map(str, arguments)]
        output = Output(self.launcher.mask)
        ended = await self.launcher.confined(command, access, output, FETCH_SECONDS)
        return _printed(ended, output, doing)

    async def from_untrusted(
        self, repository: Path, source: Access, verb: Sequence[str], *references: str, doing: str
    ) -> str:
        """Fetches from `source`, or lists it, with the git that reads it confined."""
        serving = ["git", "upload-pack", str(source.directory)]
        try:
            async with self.launcher.sandbox.wrapped(serving, source) as wrapped:
                # Git appends the address to the command; the `#` makes a comment of it.
                through = f"--upload-pack=exec {shlex.join(wrapped)} #"
                return await self.run(
                    repository,
                    *(*verb, through, "--", "file:///", *references),
                    doing=doing,
                    seconds=FETCH_SECONDS,
                )
        except NotStarted:
            raise AttemptFailed(f"{doing} failed: the sandbox did not start.") from None

    async def create_bare(self, repository: Path) -> None:
        """The caller holds its lock, so any of git's own lock files were left by a killed git."""
        _make_unlocked(repository)
        if not all((repository / name).exists() for name in ("HEAD", "objects")):
            await self.run(repository, "init", "-q", "--bare", "--template=", doing="Running git")


def _make_unlocked(repository: Path) -> None:
    repository.mkdir(parents=True, exist_ok=True)
    for stale in (*repository.glob("*.lock"), *repository.glob("refs/**/*.lock")):
        stale.unlink()


def _bare(repository: Path) -> list[str]:
    is_bare = repository.suffix == ".git" and not (repository / ".git").exists()
    return [f"--git-dir={repository}"] if is_bare else []


def _printed(ended: Exit, output: Output, doing: str) -> str:
    if not ended.ok:
        said = " ".join(output.tail.split())
        raise AttemptFailed(without_credentials(f"{doing} failed: git {ended}: {said}")[:700])
    return output.tail.strip()
