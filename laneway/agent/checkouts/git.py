"""Runs git: directly in the runner's own repositories, and in the sandbox in any other."""

import asyncio
import os
import shlex
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import DEVNULL, PIPE

from laneway.agent.errors import AttemptFailed, RunnerError
from laneway.agent.process.launcher import ExitStatus, Launcher
from laneway.agent.process.output import Output
from laneway.agent.sandbox.access import Access, SandboxNotStarted
from laneway.agent.workspace.locks import Locks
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
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    # A refused push is told from an outage by git's words.
    "LANGUAGE": "en",
}


class GitFailed(AttemptFailed):
    """`said` is the end of what git printed, of which the message has only a part."""

    def __init__(self, action: str, ended: ExitStatus, said: str) -> None:
        self.said = without_credentials(" ".join(said.split()))
        super().__init__(without_credentials(f"{action} failed: git {ended}: {self.said}")[:700])


def repository_of(directory: Path, within: Path) -> Path | None:
    """Return the top of its checkout. The workspace's own repository is no project's."""
    folders = (each for each in (directory, *directory.parents) if within in each.parents)
    return next((each for each in folders if os.path.lexists(each / ".git")), None)


async def read_git(
    environment: Mapping[str, str], *arguments: str | Path, stdin: str = ""
) -> str | None:
    """Return all that a quick command prints, or None if it fails. It must change nothing."""
    try:
        process = await asyncio.create_subprocess_exec(
            *_GIT, *arguments, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd="/", env=environment
        )
    except FileNotFoundError:
        raise RunnerError("cannot start git: there is no such command") from None
    printed, _ = await process.communicate(stdin.encode())
    return None if process.returncode else printed.decode(errors="replace")


def parse_git_config(listed: str | None) -> dict[str, str]:
    """Parse what `git config --null` printed."""
    entries = (entry.partition("\n") for entry in (listed or "").split("\0") if entry)
    return {name: value for name, _, value in entries}


@dataclass(frozen=True, slots=True)
class Git:
    launcher: Launcher

    def with_locks(self, locks: Sequence[int]) -> "Git":
        """Have its processes inherit these locks too, and so keep them if the runner dies."""
        return Git(replace(self.launcher, locks=[*self.launcher.locks, *locks]))

    @asynccontextmanager
    async def locking(self, locks: Locks, repository: Path) -> AsyncIterator["Git"]:
        """Wait for the lock on one of the runner's own repositories, and hold that too."""
        async with locks.wait_and_hold(repository) as held:
            yield self.with_locks(held)

    async def run(
        self,
        repository: Path,
        *arguments: str | Path,
        action: str,
        seconds: float = CLONE_SECONDS,
        stdin: Path = Path(os.devnull),
    ) -> str:
        """Run git with no sandbox. No command may ever have been able to write `repository`."""
        launcher = replace(self.launcher, environment={**self.launcher.environment, **_ENVIRONMENT})
        command = [*_GIT, *_bare(repository), *map(str, arguments)]
        ended = await launcher.run(command, repository, output := Output(), seconds, stdin)
        return _printed(ended, output, action)

    async def read(self, repository: Path, *arguments: str) -> str | None:
        environment = self.launcher.environment
        return await read_git(environment, "-C", repository, *_bare(repository), *arguments)

    @asynccontextmanager
    async def streaming(
        self, repository: Path, *arguments: str, stdin: Path
    ) -> AsyncIterator[asyncio.StreamReader]:
        """Yield what a command prints, for one that changes nothing and may print very much."""
        with stdin.open("rb") as file:
            process = await asyncio.create_subprocess_exec(
                *(*_GIT, "-C", str(repository), *_bare(repository), *arguments),
                stdin=file,
                stdout=PIPE,
                stderr=DEVNULL,
                env=self.launcher.environment,
            )
        try:
            assert process.stdout
            yield process.stdout
        except BaseException:
            with suppress(ProcessLookupError):
                process.kill()
            raise
        finally:
            await process.communicate()

    async def commit_at(self, repository: Path, reference: str) -> str | None:
        commit = f"{reference}^{{commit}}"
        found = await self.read(repository, "rev-parse", "-q", "--verify", commit)
        return found and found.strip()

    async def run_sandboxed(
        self, access: Access, script: str, *arguments: str | Path, action: str
    ) -> str:
        """Run a shell script in the sandbox."""
        command = ["/bin/sh", "-ec", script, "sh", *map(str, arguments)]
        output = Output(self.launcher.mask)
        ended = await self.launcher.run_sandboxed(command, access, output, FETCH_SECONDS)
        return _printed(ended, output, action)

    async def fetch_untrusted(
        self, repository: Path, source: Access, verb: Sequence[str], *references: str, action: str
    ) -> str:
        """Fetch from `source`, or list it, with the git that reads it in the sandbox."""
        serving = ["git", "upload-pack", str(source.directory)]
        try:
            async with self.launcher.sandbox.wrapped(serving, source) as wrapped:
                # Git appends the address to the command; the `#` makes a comment of it.
                through = f"--upload-pack=exec {shlex.join(wrapped)} #"
                arguments = (*verb, through, "--", "file:///", *references)
                return await self.run(repository, *arguments, action=action, seconds=FETCH_SECONDS)
        except SandboxNotStarted:
            raise AttemptFailed(f"{action} failed: the sandbox did not start.") from None

    async def create_bare(self, repository: Path) -> None:
        """The caller holds its lock, so any of git's own lock files were left by a killed git."""
        _remove_stale_locks(repository)
        if not all((repository / name).exists() for name in ("HEAD", "objects")):
            await self.run(repository, "init", "-q", "--bare", "--template=", action="Running git")


def _remove_stale_locks(repository: Path) -> None:
    repository.mkdir(parents=True, exist_ok=True)
    for stale in (*repository.glob("*.lock"), *repository.glob("refs/**/*.lock")):
        stale.unlink()


def _bare(repository: Path) -> list[str]:
    is_bare = repository.suffix == ".git" and not (repository / ".git").exists()
    return [f"--git-dir={repository}"] if is_bare else []


def _printed(ended: ExitStatus, output: Output, action: str) -> str:
    if not ended.ok:
        raise GitFailed(action, ended, output.tail)
    return output.tail.strip()
