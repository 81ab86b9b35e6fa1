"""Prepares the chosen directory: the ticket's own checkout, or the project's folder in place."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import structlog

from laneway.agent.checkouts.checkout import Checkout, mirror_of
from laneway.agent.checkouts.git import Git, repository_of
from laneway.agent.checkouts.mirror import FETCH_FROM_MIRROR, FetchSource, GitMirror
from laneway.agent.checkouts.remotes import Remotes
from laneway.agent.client.ticket import Ticket
from laneway.agent.errors import AttemptFailed, RemoteUnreachable
from laneway.agent.process.launcher import Launcher
from laneway.agent.sandbox.access import Access
from laneway.agent.workspace.directory_rules import DirectoryChoice
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.repository_urls import is_allowed
from laneway.agent.workspace.scaffold import write_scaffold

log = structlog.get_logger()

CLONED = "local project directory bootstrapped"
SCAFFOLDED = "created local project docs scaffold"


@dataclass(slots=True)
class PreparedDirectory:
    """`launcher` hands the directory's locks on to what it starts."""

    access: Access
    notes: list[str]
    launcher: Launcher
    # A ticket's own checkout comes with the project's folder and its present state document.
    project: Path | None = None
    state_doc: str | None = None
    checkout: Checkout | None = None
    source: FetchSource | None = None
    # Once the work is over, this says why its commits could not be kept, if they could not.
    keep_failure: str | None = None

    @property
    def directory(self) -> Path:
        return self.access.directory


@dataclass(frozen=True, slots=True)
class DirectoryPreparer:
    workspace: Workspace
    remotes: Remotes
    # None gives a ticket its own checkout where the project has a remote.
    worktrees: bool | None
    allowed: Sequence[str]

    async def working_directory(self, choice: DirectoryChoice, ticket: Ticket) -> Path:
        repository = self._repository(choice)
        if not repository or not await self._fetch_source(choice, repository):
            return choice.directory
        checkout = Checkout.of(self.workspace, repository, ticket)
        return checkout.path / choice.directory.relative_to(repository)

    @asynccontextmanager
    async def prepare(
        self, choice: DirectoryChoice, ticket: Ticket, launcher: Launcher
    ) -> AsyncIterator[PreparedDirectory]:
        """Hold the directory's lock meanwhile. Raise `DirectoryBusy`."""
        repository, project = self._repository(choice), choice.directory
        notes: list[str] = []
        if repository and (source := await self._fetch_source(choice, repository)):
            checkout = Checkout.of(self.workspace, repository, ticket)
            with self.workspace.locks.hold(checkout.path) as locks:
                git = Git(launcher).with_locks(locks)
                notes, has_commits = await self._check_out(checkout, source, choice, ticket, git)
                if has_commits:
                    access = replace(checkout.access, directory=checkout.inside(project))
                    state_doc = await checkout.begin_run(git, project)
                    prepared = PreparedDirectory(
                        access, notes, git.launcher, project, state_doc, checkout, source
                    )
                    yield prepared
                    if checkout.needs_collecting:
                        prepared.keep_failure = await checkout.collect(git, source)
                    return
        with self.workspace.locks.hold(project) as locks:
            prepared = await self._in_place(choice, ticket, Git(launcher).with_locks(locks))
            yield replace(prepared, notes=[*notes, *prepared.notes])

    def _repository(self, choice: DirectoryChoice) -> Path | None:
        if choice.directory.exists():
            return repository_of(choice.directory, self.workspace.root)
        return choice.directory if choice.repository else None

    def _allowed(self, choice: DirectoryChoice) -> list[str]:
        return [*self.allowed, *filter(None, [choice.repository])]

    async def _remote(self, choice: DirectoryChoice, repository: Path) -> str | None:
        if not choice.directory.exists():
            return choice.repository
        return await self.remotes.trusted_url(repository, self._allowed(choice))

    async def _fetch_source(self, choice: DirectoryChoice, repository: Path) -> FetchSource | None:
        """Return what a ticket's own checkout is made from, or None to work in place."""
        remote = await self._remote(choice, repository)
        if self.worktrees is None:
            return remote
        return (remote or repository) if self.worktrees else None

    async def _check_out(
        self,
        checkout: Checkout,
        source: FetchSource,
        choice: DirectoryChoice,
        ticket: Ticket,
        own: Git,
    ) -> tuple[list[str], bool]:
        """Return the ticket's notes, and False for a repository that has no commit yet."""
        mirror = checkout.mirror
        async with own.locking(self.workspace.locks, mirror.path) as git:
            try:
                await mirror.update(git, source)
            except AttemptFailed as error:
                # New work must start from the remote as it is now; work under way can go on.
                if not choice.directory.exists():
                    raise
                if not checkout.has_repository:
                    raise RemoteUnreachable(str(error)) from None
                log.warning(str(error), ticket=ticket.identifier)
            notes = await self._ensure_project(choice, ticket, git)
            default_branch = await mirror.default_branch(git)
        if not default_branch:
            return notes, False
        if checkout.has_repository:
            await checkout.refresh(own, default_branch, ticket.pull_request)
        else:
            notes += await checkout.create(own, source, self._allowed(choice))
            if ticket.pull_request:
                await checkout.refresh(own, default_branch, ticket.pull_request)
        return notes, True

    async def _in_place(
        self, choice: DirectoryChoice, ticket: Ticket, own: Git
    ) -> PreparedDirectory:
        directory, repository = choice.directory, self._repository(choice)
        # Another job may have put a link there between the choice and the lock.
        if directory.resolve() != directory:
            raise AttemptFailed(f"`{self.workspace.relative(directory)}` became a symbolic link.")
        access = _access_in_place(directory, repository)
        if not repository:
            notes = await self._ensure_project(choice, ticket, own)
            self.remotes.record_before_run(directory, None)
            return PreparedDirectory(access, notes, own.launcher)
        remote, notes = await self._remote(choice, repository), []
        mirror = mirror_of(self.workspace, repository)
        async with own.locking(self.workspace.locks, mirror.path) as git:
            if remote and not directory.exists():
                await mirror.update(git, remote)
                notes = await self._ensure_project(choice, ticket, git)
            elif remote and is_allowed(remote, self._allowed(choice)):
                await _fetch(git, mirror, remote, access)
        for each in {repository, directory}:
            self.remotes.record_before_run(each, remote if each == repository else None)
        return PreparedDirectory(access, notes, own.launcher)

    async def _ensure_project(self, choice: DirectoryChoice, ticket: Ticket, git: Git) -> list[str]:
        """Create the project's folder if it is absent. Its mirror is up to date by now."""
        if choice.directory.exists():
            return []
        # It is made aside and then moved, so that no rule ever finds half a project.
        staging = await asyncio.to_thread(self.workspace.empty_folder, "drafts", ticket.slug)
        if choice.repository:
            mirror = mirror_of(self.workspace, choice.directory)
            await mirror.clone(git, choice.repository, staging, borrow=False)
            if await mirror.default_branch(git):
                await git.run(staging, "checkout", "--quiet", action="Checking out")
        write_scaffold(staging, ticket, choice.repository)
        staging.rename(choice.directory)
        return [CLONED if choice.repository else SCAFFOLDED]


def _access_in_place(directory: Path, repository: Path | None) -> Access:
    """A command in a repository's subfolder can read the rest of it, and commit."""
    if not repository or repository == directory:
        return Access(directory, writable=[directory])
    history = [] if (repository / ".git").is_symlink() else [repository / ".git"]
    return Access(directory, writable=[directory, *history], readable=[repository])


async def _fetch(git: Git, mirror: GitMirror, remote: str, access: Access) -> None:
    """Work in place goes on with what is there if the remote is out of reach."""
    try:
        await mirror.update(git, remote)
        reading = replace(access, readable=[*access.readable, mirror.path])
        await git.run_sandboxed(reading, FETCH_FROM_MIRROR, mirror.path, action="Fetching")
    except AttemptFailed as error:
        log.warning(str(error), directory=str(access.directory))
