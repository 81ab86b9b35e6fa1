"""Passes a project's state document from one ticket's checkout to the next.

Where the repository has no such file, the project's own folder holds it, and each checkout gets a
copy that git ignores. Where the repository has one, a checkout's copy is left as git has it, and
the notes of tickets that are not merged yet reach the next one in its brief.
"""

from dataclasses import dataclass
from pathlib import Path

import structlog

from laneway.agent.checkouts.git import Git, read_git
from laneway.agent.checkouts.mirror import GitMirror
from laneway.agent.checkouts.record import CheckoutRecord, JsonFile
from laneway.agent.workspace.files import MAX_DOC_LENGTH, STATE_DOC, read_within, write_no_follow
from laneway.agent.workspace.layout import Workspace

log = structlog.get_logger()


class _Unmerged(JsonFile):
    """`text` is the default branch's document, `base`, with the tickets' changes to it."""

    base: str
    text: str


@dataclass(frozen=True, slots=True)
class StateDocs:
    workspace: Workspace
    repository: Path
    checkout: Path
    mirror: GitMirror
    record_file: Path

    async def copy_in(self, git: Git, project: Path) -> str:
        """Return the document for a folder of the project's clone, as it stands now."""
        name = str(project.relative_to(self.repository) / STATE_DOC)
        is_new = name not in CheckoutRecord.load(self.record_file).state_docs
        if is_new and not await self._unmerged(git, name):
            # A copy that the runner did not put there is all the command's own work.
            self._remember(name, "")
        # A runner that was killed has not collected what its command wrote.
        await self.merge_back(git)
        async with self.workspace.locks.wait_and_hold(self._unmerged_file(name)):
            if unmerged := await self._unmerged(git, name):
                text = unmerged.text
            elif text := read_within(self.repository / name, self.repository):
                write_no_follow(self.checkout / name, text)
        self._remember(name, read_within(self.checkout / name, self.checkout))
        return text

    async def merge_back(self, git: Git) -> None:
        """Merge what the command changed with what other tickets have changed meanwhile."""
        for name, before in CheckoutRecord.load(self.record_file).state_docs.items():
            after = read_within(self.checkout / name, self.checkout)
            if after in ("", before):
                continue
            if len(after) >= MAX_DOC_LENGTH:
                log.warning("a state document is too large to pass on", path=self.checkout / name)
                continue
            # Other tickets read it, and the project's own folder is not private.
            base, changed = map(git.launcher.mask.text, (before, after))
            async with self.workspace.locks.wait_and_hold(self._unmerged_file(name)):
                if unmerged := await self._unmerged(git, name):
                    unmerged.text = await self._merged(git, unmerged.text, base, changed)
                    unmerged.save(self._unmerged_file(name))
                else:
                    shared = read_within(path := self.repository / name, self.repository)
                    write_no_follow(path, await self._merged(git, shared or base, base, changed))
            self._remember(name, after)

    def _remember(self, name: str, text: str) -> None:
        record = CheckoutRecord.load(self.record_file)
        record.state_docs[name] = text
        record.save(self.record_file)

    def _unmerged_file(self, name: str) -> Path:
        project = self.workspace.name_of(self.repository)
        return self.workspace.internal / "state" / project / f"{name}.json"

    async def _unmerged(self, git: Git, name: str) -> _Unmerged | None:
        """Return None where the default branch has no such document."""
        if (blob := await git.read(self.mirror.path, "cat-file", "blob", f"HEAD:{name}")) is None:
            return None
        # A checkout's copy is read as text, so the two must be spelled alike to be compared.
        tracked = blob.removeprefix("\ufeff").replace("\r\n", "\n")
        if not (file := self._unmerged_file(name)).exists():
            return _Unmerged(base=tracked, text=tracked)
        last = _Unmerged.load(file)
        return _Unmerged(base=tracked, text=await self._merged(git, last.text, last.base, tracked))

    async def _merged(self, git: Git, ours: str, base: str, theirs: str) -> str:
        """Where both changed one place, both sides' lines are kept."""
        if base in (ours, theirs):
            return theirs if ours == base else ours
        async with self.workspace.temporary() as folder:
            files = [folder / name for name in ("ours", "base", "theirs")]
            for file, text in zip(files, (ours, base, theirs), strict=True):
                file.write_text(text, "utf-8")
            merging = ("merge-file", "--stdout", "--union")
            return await read_git(git.launcher.environment, *merging, *files) or theirs
