"""Makes a planned directory ready for work: the ticket's own checkout, or the project in place."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import structlog

from laneway.agent.checkouts.checkout import Checkout, mirror_of
from laneway.agent.checkouts.git import Git, repository_of
from laneway.agent.checkouts.mirror import FETCH_FROM_MIRROR, Mirror, Source
from laneway.agent.checkouts.remotes import Remotes
from laneway.agent.client.ticket import Ticket
from laneway.agent.errors import AttemptFailed, RemoteUnreachable
from laneway.agent.process.launcher import Launcher
from laneway.agent.sandbox.access import Access
from laneway.agent.workspace.directory_rules import Plan
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.repository_urls import is_allowed
from laneway.agent.workspace.scaffold import write_scaffold

log = structlog.get_logger()

CLONED = "local project directory bootstrapped"
SCAFFOLDED = "created local project docs scaffold"


@dataclass(slots=True)
class Ready:
    """`launcher` hands the directory's locks on to what it starts."""

    access: Access
    notes: list[str]
    launcher: Launcher
    # For a ticket's own checkout: the project's folder, and its state document as it stands now.
    project: Path | None = None
    state: str | None = None
    # Once the work is over: why its commits could not be kept, if they could not.
    unkept: str | None = None

    @property
    def directory(self) -> Path:
        return self.access.directory


@dataclass(frozen=True, slots=True)
class Bootstrap:
    workspace: Workspace
    remotes: Remotes
    # None gives a ticket its own checkout where the project has a remote.
    worktrees: bool | None
    allowed: Sequence[str]

    async def directory(self, plan: Plan, ticket: Ticket) -> Path:
        """Where the command would run."""
        repository = self._repository(plan)
        if not repository or not self._source(repository, await self._remote(plan, repository)):
            return plan.directory
        checkout = Checkout.of(self.workspace, repository, ticket)
        return checkout.path / plan.directory.relative_to(repository)

    @asynccontextmanager
    async def ready(self, plan: Plan, ticket: Ticket, launcher: Launcher) -> AsyncIterator[Ready]:
        """Holds the directory's lock meanwhile. Raises `Busy`."""
        repository = self._repository(plan)
        notes: list[str] = []
        source = repository and self._source(repository, await self._remote(plan, repository))
        if repository and source:
            checkout = Checkout.of(self.workspace, repository, ticket)
            with self.workspace.locked(checkout.path) as own:
                git = Git(launcher).holding(own)
                notes, has_commits = await self._check_out(checkout, source, plan, ticket, git)
                if has_commits:
                    access = replace(checkout.access, directory=checkout.inside(plan.directory))
                    state = await checkout.hand_over(git, plan.directory)
                    yield (ready := Ready(access, notes, git.launcher, plan.directory, state))
                    ready.unkept = await checkout.collect(git, source)
                    return
        with self.workspace.locked(plan.directory) as own:
            git = Git(launcher).holding(own)
            ready = await self._in_place(plan, ticket, git)
            yield replace(ready, notes=[*notes, *ready.notes])

    def _repository(self, plan: Plan) -> Path | None:
        if plan.directory.exists():
            return repository_of(plan.directory, self.workspace.root)
        return plan.directory if plan.repository else None

    def _allowed(self, plan: Plan) -> list[str]:
        return [*self.allowed, *filter(None, [plan.repository])]

    async def _remote(self, plan: Plan, repository: Path) -> str | None:
        if not plan.directory.exists():
            return plan.repository
        return await self.remotes.of(repository, self._allowed(plan))

    def _source(self, repository: Path, remote: str | None) -> Source | None:
        """Returns what a ticket's own checkout is made from, or None to work in place."""
        if self.worktrees is None:
            return remote
        return (remote or repository) if self.worktrees else None

    async def _check_out(
        self, checkout: Checkout, source: Source, plan: Plan, ticket: Ticket, own: Git
    ) -> tuple[list[str], bool]:
        """Returns the ticket's notes, and False for a repository that has no commit yet."""
        mirror = checkout.mirror
        async with self._turn_at(mirror, own) as git:
            try:
                await mirror.update(git, source)
            except AttemptFailed as error:
                # New work must start from the remote as it is now; work under way can go on.
                if not plan.directory.exists():
                    raise
                if not checkout.is_whole:
                    raise RemoteUnreachable(str(error)) from None
                log.warning(str(error), ticket=ticket.identifier)
            notes = [] if plan.directory.exists() else await self._provide(plan, ticket, git)
            default_branch = await mirror.default_branch(git)
        if not default_branch:
            return notes, False
        if checkout.is_whole:
            await checkout.refresh(own, default_branch)
        else:
            notes += await checkout.create(own, source, self._allowed(plan))
        return notes, True

    async def _in_place(self, plan: Plan, ticket: Ticket, own: Git) -> Ready:
        directory, repository = plan.directory, self._repository(plan)
        # Another job may have put a link there between the plan and the lock.
        if directory.resolve() != directory:
            raise AttemptFailed(f"`{self.workspace.shown(directory)}` became a symbolic link.")
        access = _access_in_place(directory, repository)
        if not repository:
            notes = [] if directory.exists() else await self._provide(plan, ticket, own)
            self.remotes.note_writable(directory, None)
            return Ready(access, notes, own.launcher)
        remote, notes = await self._remote(plan, repository), []
        mirror = mirror_of(self.workspace, repository)
        async with self._turn_at(mirror, own) as git:
            if remote and not directory.exists():
                await mirror.update(git, remote)
                notes = await self._provide(plan, ticket, git)
            elif remote and is_allowed(remote, self._allowed(plan)):
                await _fetch(git, mirror, remote, access)
        for each in {repository, directory}:
            self.remotes.note_writable(each, remote if each == repository else None)
        return Ready(access, notes, own.launcher)

    @asynccontextmanager
    async def _turn_at(self, mirror: Mirror, own: Git) -> AsyncIterator[Git]:
        async with self.workspace.turn_at(mirror.path) as shared:
            yield own.holding(shared)

    async def _provide(self, plan: Plan, ticket: Ticket, git: Git) -> list[str]:
        """Creates the project's folder. A repository's mirror is up to date by now."""
        # Made aside and then moved, so that no rule ever finds half a project.
        draft = await asyncio.to_thread(self.workspace.fresh, "drafts", ticket.slug)
        if plan.repository:
            mirror = mirror_of(self.workspace, plan.directory)
            await mirror.clone(git, plan.repository, draft, borrow=False)
            if await mirror.default_branch(git):
                await git.run(draft, "checkout", "--quiet", doing="Checking out")
        write_scaffold(draft, ticket, plan.repository)
        draft.rename(plan.directory)
        return [CLONED if plan.repository else SCAFFOLDED]


def _access_in_place(directory: Path, repository: Path | None) -> Access:
    """A command in a repository's subfolder can read the rest of it, and commit."""
    if not repository or repository == directory:
        return Access(directory, writable=[directory])
    history = [] if (repository / ".git").is_symlink() else [repository / ".git"]
    return Access(directory, writable=[directory, *history], readable=[repository])


async def _fetch(git: Git, mirror: Mirror, remote: str, access: Access) -> None:
    """Work in place goes on with what is there if the remote is out of reach."""
    try:
        await mirror.update(git, remote)
        reading = replace(access, readable=[*access.readable, mirror.path])
        await git.confined(reading, FETCH_FROM_MIRROR, mirror.path, doing="Fetching")
    except AttemptFailed as error:
        log.warning(str(error), directory=str(access.directory))
