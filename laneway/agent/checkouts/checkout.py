"""One ticket's clone and branch: create it, refresh it, collect its work and remove it."""

import asyncio
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import structlog

from laneway.agent.checkouts.catch_up import REFRESH
from laneway.agent.checkouts.git import Git
from laneway.agent.checkouts.kept_commits import KeptCommits
from laneway.agent.checkouts.mirror import FETCH_FROM_MIRROR, FetchSource, GitMirror
from laneway.agent.checkouts.record import CheckoutRecord, records_in
from laneway.agent.checkouts.state_doc import StateDocs
from laneway.agent.checkouts.submodules import clone_submodules
from laneway.agent.client.ticket import PullRequest, Ticket
from laneway.agent.errors import AttemptFailed, TicketBlocked
from laneway.agent.sandbox.access import Access
from laneway.agent.slugs import key_slug
from laneway.agent.workspace.files import read_within, remove_tree, write_no_follow
from laneway.agent.workspace.layout import Workspace

log = structlog.get_logger()

_CONVERT_WORKTREE = """
git fetch -q --update-head-ok "$1" "+refs/heads/$2:refs/heads/$2" || true
git fetch -q "$1" HEAD
branch=$(git -C "$1" symbolic-ref -q --short HEAD) || branch=$2
git checkout -q --force -B "$branch" FETCH_HEAD
git -C "$1" diff-index --cached --binary HEAD | git apply --cached 2>/dev/null || true
"""
_UNSAVED_WORK = f"""
{FETCH_FROM_MIRROR} || true; shift
unpushed='git stash list && git rev-list -1 --ignore-missing HEAD --branches --not --remotes'
changed=$(git status --porcelain --untracked-files=normal --ignore-submodules=none)
ahead=$(eval "$unpushed" "$@" && git submodule --quiet foreach --recursive "$unpushed")
echo "unsaved:${{changed:+ uncommitted}}${{ahead:+ unpushed}}."
"""


def mirror_of(workspace: Workspace, repository: Path) -> GitMirror:
    return GitMirror(workspace.internal / "mirrors" / f"{workspace.name_of(repository)}.git")


@dataclass(frozen=True, slots=True)
class Checkout:
    """Callers hold the lock on `path`. `repository` is the project's own clone."""

    workspace: Workspace
    repository: Path
    identifier: str
    ticket_id: str
    qualifier: str = ""

    @classmethod
    def of(cls, workspace: Workspace, repository: Path, ticket: Ticket) -> "Checkout":
        """A ticket whose key has changed keeps the checkout that it had."""
        new = cls(workspace, repository, ticket.identifier, ticket.id, ticket.qualifier)
        if not new._record_file.exists():
            project = workspace.relative(repository)
            for record in records_in(new._record_file.parent):
                if (record.ticket_id, record.project) == (ticket.id, project):
                    return replace(new, identifier=record.identifier, qualifier=record.qualifier)
        return new

    @property
    def path(self) -> Path:
        return self.workspace.worktrees / self.workspace.name_of(self.repository) / self._slug

    @property
    def branch(self) -> str:
        """A tracker links a pull request to the ticket whose key is in its branch's name."""
        return f"agent/{self._slug}"

    @property
    def mirror(self) -> GitMirror:
        return mirror_of(self.workspace, self.repository)

    @property
    def access(self) -> Access:
        return Access(self.path, writable=[self.path], readable=[self.mirror.path])

    @property
    def has_repository(self) -> bool:
        if self.path.resolve() != self.path:
            raise _leads_out(self.workspace.relative(self.path))
        return (self.path / ".git").is_dir() and not (self.path / ".git").is_symlink()

    def inside(self, project: Path) -> Path:
        """Return the folder that stands for a folder of the project's own clone."""
        directory = Path(os.path.realpath(self.path / project.relative_to(self.repository)))
        if not directory.is_relative_to(self.path):
            raise _leads_out(self.workspace.relative(project))
        directory.mkdir(parents=True, exist_ok=True)
        return directory

    async def create(self, git: Git, source: FetchSource, allowed: Sequence[str]) -> list[str]:
        """Return what the ticket should be told. Files that are already there are kept."""
        has_files = self.path.exists()
        # It is made aside and then moved, so that no command ever finds half of one.
        staging = await asyncio.to_thread(self.workspace.empty_folder, "drafts", self._slug)
        await self.mirror.clone(git, source, staging, borrow=True)
        await git.run(staging, "checkout", "--quiet", "-B", self.branch, action="Checking out")
        left_out = [] if has_files else await clone_submodules(git, staging, allowed)
        await self._restore_commits(git, staging)
        # In a checkout that has a record, only a command can have left such a file.
        if (self.path / ".git").is_file() and not self._record_file.exists():
            await self._convert_worktree(git, staging)
        self._write_record()
        if has_files:
            (self.path / ".git").unlink(missing_ok=True)
            (staging / ".git").rename(self.path / ".git")
            await asyncio.to_thread(remove_tree, staging)
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            staging.rename(self.path)
        names = ", ".join(f"`{each.relative_to(staging)}`" for each in left_out[:20])
        return [f"left out submodules that the runner may not clone: {names}"] if names else []

    async def refresh(self, git: Git, default_branch: str, pull: PullRequest | None) -> None:
        if not self._record_file.exists():
            self._write_record()
        self._repair_alternates()
        published = (pull.pushed_sha, pull.state) if pull else ("", "")
        arguments = (self.mirror.path, self.branch, default_branch, *published)
        try:
            await git.run_sandboxed(self.access, REFRESH, *arguments, action="Fetching")
        except AttemptFailed as error:
            log.warning(str(error), ticket=self.identifier)

    @property
    def needs_collecting(self) -> bool:
        return CheckoutRecord.load(self._record_file).needs_collecting

    async def begin_run(self, git: Git, project: Path) -> str:
        """Note that a command will run, and return the state document of the project's folder."""
        self._update_record(needs_collecting=True)
        return await self._state_docs.copy_in(git, project)

    async def collect(self, git: Git, source: FetchSource) -> str | None:
        """Take the state document and the commits. Return why not, if that fails."""
        self._repair_alternates()
        await self._state_docs.merge_back(git)
        access, failure = Access(self.path, readable=[self.path, self.mirror.path]), None
        async with git.locking(self.workspace.locks, self.commits.path) as locked:
            try:
                await self.commits.keep_from(locked, access, self.branch, source)
            except AttemptFailed as error:
                failure = str(error)
        self._update_record(needs_collecting=False)
        return failure

    async def unsaved_work(self, git: Git) -> str | None:
        """Say what removing the checkout would lose."""
        pushed = filter(None, [await self.commits.pushed_tip(git, self.branch)])
        try:
            said = await git.run_sandboxed(
                self.access, _UNSAVED_WORK, self.mirror.path, *pushed, action="Looking for work"
            )
        except AttemptFailed as error:
            return str(error)
        kinds = said.rpartition("unsaved:")[2].removesuffix(".").split()
        return f"it has {' and '.join(kinds)} work" if kinds else None

    def remove(self) -> None:
        if self.path.exists():
            # Once it is moved aside, a crash cannot leave half of it looking like deleted files.
            aside = self.workspace.empty_folder("drafts", self._slug)
            self.path.rename(aside)
            remove_tree(aside)
        self._record_file.unlink(missing_ok=True)

    @property
    def _slug(self) -> str:
        return key_slug(self.identifier, self.qualifier)

    @property
    def _record_file(self) -> Path:
        name = self.workspace.name_of(self.repository)
        return self.workspace.internal / "checkouts" / name / f"{self._slug}.json"

    @property
    def commits(self) -> KeptCommits:
        name = self.workspace.name_of(self.repository)
        return KeptCommits(self.workspace.internal / "commits" / f"{name}.git", self.mirror)

    @property
    def _state_docs(self) -> StateDocs:
        return StateDocs(self.workspace, self.repository, self.path, self.mirror, self._record_file)

    def _update_record(self, *, needs_collecting: bool) -> None:
        record = CheckoutRecord.load(self._record_file)
        record.needs_collecting = needs_collecting
        record.save(self._record_file)

    def _repair_alternates(self) -> None:
        """The workspace may have been moved. A relative path would break a copy of the checkout."""
        alternates = self.path / ".git/objects/info/alternates"
        borrowed = f"{self.mirror.path / 'objects'}\n"
        if read_within(alternates, self.path) not in ("", borrowed):
            write_no_follow(alternates, borrowed)

    def _write_record(self) -> None:
        key, project = self.identifier, self.workspace.relative(self.repository)
        record = CheckoutRecord(
            identifier=key, qualifier=self.qualifier, ticket_id=self.ticket_id, project=project
        )
        record.save(self._record_file)

    async def _convert_worktree(self, git: Git, staging: Path) -> None:
        """A linked worktree has its commits in the project's own clone."""
        readable = [self.path, self.repository, self.mirror.path]
        try:
            access = Access(staging, writable=[staging], readable=readable)
            await git.run_sandboxed(
                access, _CONVERT_WORKTREE, self.path, self.branch, action="Reading a worktree"
            )
        except AttemptFailed as error:
            log.warning(str(error), ticket=self.identifier)
            project, path = map(self.workspace.relative, (self.repository, self.path))
            raise _unreadable_worktree(project, path) from None

    async def _restore_commits(self, git: Git, staging: Path) -> None:
        """Restore the ticket's earlier commits, whether they were kept here or pushed."""
        action = f"Taking up {self.branch}"
        pushed = await git.commit_at(staging, f"refs/remotes/origin/{self.branch}")
        if kept := await self.commits.tip(git, self.branch):
            fetching = ("fetch", "-q", "--no-tags", self.commits.path, kept)
            await git.run(staging, *fetching, action=action)
        # A command made these commits, so they are checked out in the sandbox.
        if tips := list(filter(None, (kept, pushed))):
            script = 'git reset -q --hard "$1"; git merge -q --ff-only "$2" 2>/dev/null || true'
            access = replace(self.access, directory=staging, writable=[staging])
            await git.run_sandboxed(access, script, tips[0], tips[-1], action=action)


def _unreadable_worktree(project: str, path: str) -> TicketBlocked:
    repair = ["git", "-C", project, "worktree", "repair", os.path.relpath(path, project)]
    return TicketBlocked(
        f"`{path}` is a worktree whose commits git cannot read; the runner's log says why.",
        f"In the workspace, run `{shlex.join(repair)}`, or move that folder away.",
    )


def _leads_out(shown: str) -> TicketBlocked:
    reason = f"`{shown}` leads out of the ticket's checkout, through a symbolic link."
    return TicketBlocked(reason, "Make it a plain folder.")
