"""One ticket's clone and branch: made, brought up to date, collected from and judged."""

import asyncio
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import structlog

from laneway.agent.checkouts.git import Git
from laneway.agent.checkouts.kept_commits import KeptCommits
from laneway.agent.checkouts.mirror import FETCH_FROM_MIRROR, Mirror, Source
from laneway.agent.checkouts.record import Record, records_in
from laneway.agent.checkouts.state_doc import StateDocs
from laneway.agent.checkouts.submodules import clone_submodules
from laneway.agent.client.ticket import Ticket
from laneway.agent.errors import AttemptFailed, NeedsPerson
from laneway.agent.sandbox.access import Access
from laneway.agent.slugs import slug
from laneway.agent.workspace.files import remove_tree, text_of, write_plainly
from laneway.agent.workspace.layout import Workspace

log = structlog.get_logger()

# A clean checkout moves on to each later branch that already holds all of its commits.
_REFRESH = f"""
{FETCH_FROM_MIRROR}; shift
[ -e .gitmodules ] || [ -n "$(git status --porcelain)" ] || for branch; do
    git merge -q --ff-only "refs/remotes/origin/$branch" 2>/dev/null || true
done
"""
_TAKE_OVER = """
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


def mirror_of(workspace: Workspace, repository: Path) -> Mirror:
    return Mirror(workspace.own / "mirrors" / f"{workspace.name_of(repository)}.git")


@dataclass(frozen=True, slots=True)
class Checkout:
    """Callers hold the lock on `path`. `repository` is the project's own clone."""

    workspace: Workspace
    repository: Path
    identifier: str
    ticket_id: str

    @classmethod
    def of(cls, workspace: Workspace, repository: Path, ticket: Ticket) -> "Checkout":
        """A ticket whose key has changed keeps the checkout that it had."""
        new = cls(workspace, repository, ticket.identifier, ticket.id)
        if not new._record_file.exists():
            for record in records_in(new._record_file.parent):
                if (record.ticket_id, record.project) == (ticket.id, workspace.shown(repository)):
                    return replace(new, identifier=record.identifier)
        return new

    @property
    def path(self) -> Path:
        return self.workspace.worktrees / self._name

    @property
    def branch(self) -> str:
        """Linear links a pull request to the ticket whose key is in its branch's name."""
        return f"agent/{slug(self.identifier)}"

    @property
    def mirror(self) -> Mirror:
        return mirror_of(self.workspace, self.repository)

    @property
    def access(self) -> Access:
        return Access(self.path, writable=[self.path], readable=[self.mirror.path])

    @property
    def is_whole(self) -> bool:
        if self.path.resolve() != self.path:
            raise _leads_out(self.workspace.shown(self.path))
        return (self.path / ".git").is_dir() and not (self.path / ".git").is_symlink()

    def inside(self, project: Path) -> Path:
        """Returns the folder that stands for a folder of the project's own clone."""
        directory = Path(os.path.realpath(self.path / project.relative_to(self.repository)))
        if not directory.is_relative_to(self.path):
            raise _leads_out(self.workspace.shown(project))
        directory.mkdir(parents=True, exist_ok=True)
        return directory

    async def create(self, git: Git, source: Source, allowed: Sequence[str]) -> list[str]:
        """Returns what the ticket should be told. Files that are already there are kept."""
        has_files = self.path.exists()
        # It is made aside and then moved, so that no command ever finds half of one.
        draft = await asyncio.to_thread(self.workspace.fresh, "drafts", slug(self.identifier))
        await self.mirror.clone(git, source, draft, borrow=True)
        await git.run(draft, "checkout", "--quiet", "-B", self.branch, doing="Checking out")
        left_out = [] if has_files else await clone_submodules(git, draft, allowed)
        await self._resume(git, draft)
        # In a checkout that has a record, only a command can have left such a file.
        if (self.path / ".git").is_file() and not self._record_file.exists():
            await self._take_over_worktree(git, draft)
        self._write_record()
        if has_files:
            (self.path / ".git").unlink(missing_ok=True)
            (draft / ".git").rename(self.path / ".git")
            await asyncio.to_thread(remove_tree, draft)
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(self.path)
        names = ", ".join(f"`{each.relative_to(draft)}`" for each in left_out[:20])
        return [f"left out submodules that the runner may not clone: {names}"] if names else []

    async def refresh(self, git: Git, default_branch: str) -> None:
        if not self._record_file.exists():
            self._write_record()
        self._follow_mirror()
        try:
            later = (self.branch, default_branch)
            await git.confined(self.access, _REFRESH, self.mirror.path, *later, doing="Fetching")
        except AttemptFailed as error:
            log.warning(str(error), ticket=self.identifier)

    @property
    def needs_collecting(self) -> bool:
        return Record.load(self._record_file).needs_collecting

    async def hand_over(self, git: Git, project: Path) -> str:
        """Call it before a command runs. Returns the state document of the project's folder."""
        self._note(needs_collecting=True)
        return await self._state_docs.hand_over(git, project)

    async def collect(self, git: Git, source: Source) -> str | None:
        """Takes the state document and the commits. Returns why not, if it could not."""
        self._follow_mirror()
        await self._state_docs.collect(git)
        failure = await self._keep_commits(git, source)
        self._note(needs_collecting=False)
        return failure

    async def unsaved_work(self, git: Git) -> str | None:
        """Returns what removing it would lose."""
        pushed = filter(None, [await self._commits.pushed_tip(git, self.branch)])
        try:
            said = await git.confined(
                self.access, _UNSAVED_WORK, self.mirror.path, *pushed, doing="Looking for work"
            )
        except AttemptFailed as error:
            return str(error)
        kinds = said.rpartition("unsaved:")[2].removesuffix(".").split()
        return f"it has {' and '.join(kinds)} work" if kinds else None

    def remove(self) -> None:
        if self.path.exists():
            # Once it is moved aside, a crash cannot leave half of it looking like deleted files.
            aside = self.workspace.fresh("drafts", slug(self.identifier))
            self.path.rename(aside)
            remove_tree(aside)
        self._record_file.unlink(missing_ok=True)

    @property
    def _name(self) -> str:
        return f"{self.workspace.name_of(self.repository)}/{slug(self.identifier)}"

    @property
    def _record_file(self) -> Path:
        return self.workspace.own / "checkouts" / f"{self._name}.json"

    @property
    def _commits(self) -> KeptCommits:
        name = self.workspace.name_of(self.repository)
        return KeptCommits(self.workspace.own / "commits" / f"{name}.git", self.mirror)

    @property
    def _state_docs(self) -> StateDocs:
        return StateDocs(self.workspace, self.repository, self.path, self.mirror, self._record_file)

    def _note(self, *, needs_collecting: bool) -> None:
        record = Record.load(self._record_file)
        record.needs_collecting = needs_collecting
        record.save(self._record_file)

    def _follow_mirror(self) -> None:
        """The workspace may have been moved. A relative path would break a copy of the checkout."""
        alternates = self.path / ".git/objects/info/alternates"
        borrowed = f"{self.mirror.path / 'objects'}\n"
        if text_of(alternates, self.path) not in ("", borrowed):
            write_plainly(alternates, borrowed)

    def _write_record(self) -> None:
        project = self.workspace.shown(self.repository)
        record = Record(identifier=self.identifier, ticket_id=self.ticket_id, project=project)
        record.save(self._record_file)

    async def _keep_commits(self, git: Git, source: Source) -> str | None:
        access = Access(self.path, readable=[self.path, self.mirror.path])
        async with self.workspace.turn_at(self._commits.path) as locks:
            try:
                await self._commits.take(git.holding(locks), access, self.branch, source)
            except AttemptFailed as error:
                return str(error)
        return None

    async def _take_over_worktree(self, git: Git, draft: Path) -> None:
        """A linked worktree has its commits in the project's own clone."""
        readable = [self.path, self.repository, self.mirror.path]
        try:
            access = Access(draft, writable=[draft], readable=readable)
            await git.confined(
                access, _TAKE_OVER, self.path, self.branch, doing="Reading a worktree"
            )
        except AttemptFailed as error:
            log.warning(str(error), ticket=self.identifier)
            raise self._unreadable_worktree() from None

    def _unreadable_worktree(self) -> NeedsPerson:
        project, path = map(self.workspace.shown, (self.repository, self.path))
        repair = ["git", "-C", project, "worktree", "repair", os.path.relpath(path, project)]
        return NeedsPerson(
            f"`{path}` is a worktree whose commits git cannot read; the runner's log says why.",
            f"In the workspace, run `{shlex.join(repair)}`, or move that folder away.",
        )

    async def _resume(self, git: Git, draft: Path) -> None:
        """Takes up the ticket's earlier commits, whether they were kept here or pushed."""
        doing = f"Taking up {self.branch}"
        pushed = await git.commit_at(draft, f"refs/remotes/origin/{self.branch}")
        if kept := await self._commits.tip(git, self.branch):
            await git.run(draft, "fetch", "-q", "--no-tags", self._commits.path, kept, doing=doing)
        # A command made these commits, so they are checked out in the sandbox.
        if tips := list(filter(None, (kept, pushed))):
            script = 'git reset -q --hard "$1"; git merge -q --ff-only "$2" 2>/dev/null || true'
            access = replace(self.access, directory=draft, writable=[draft])
            await git.confined(access, script, tips[0], tips[-1], doing=doing)


def _leads_out(shown: str) -> NeedsPerson:
    reason = f"`{shown}` leads out of the ticket's checkout, through a symbolic link."
    return NeedsPerson(reason, "Make it a plain folder.")
