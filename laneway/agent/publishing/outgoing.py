"""Works out the commit that may be pushed for a ticket's branch, in the runner's own repository.

That is the branch's tip, unless something must stay behind. Then it is one new commit on top of
what the remote has, so that no history that others have seen is ever rewritten.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from laneway.agent.checkouts.git import Git
from laneway.agent.errors import AttemptFailed
from laneway.agent.publishing.ci_definitions import is_ci_definition
from laneway.agent.publishing.passed_values import ValueSearch

_ACTION = "Preparing the push"
_MOST_NAMED = 10


@dataclass(frozen=True, slots=True)
class Outgoing:
    """`held` are the CI definitions whose changes the commit lacks."""

    commit: str
    is_rewritten: bool
    changes_base: bool
    held: Sequence[str] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Branch:
    """`pushed` is the remote's tip of it, which `tip` contains. `base` is the base branch's tip."""

    git: Git
    repository: Path
    scratch: Path
    name: str
    tip: str
    pushed: str | None
    base: str

    async def outgoing(
        self, *, allows_ci_changes: bool, is_private: Callable[[str], bool]
    ) -> Outgoing:
        """`is_private` judges commit messages. Raise `AttemptFailed` if nothing can be pushed."""
        if not (fork := await self._fork_point(self.tip)):
            raise AttemptFailed(f"`{self.name}` shares no history with its base branch.")
        known = [fork, *filter(None, [self.pushed])]
        search = ValueSearch(self.git, self.repository, self.scratch)
        held = {} if allows_ci_changes else await self._ci_changes(self.tip, fork)
        messages = await self._read("log", "--format=%B", self.tip, "--not", "--alternate-refs")
        is_plain = not is_private(messages)
        commit = self.tip
        if held or not is_plain or await search.places_in(commit, known):
            commit = await self._squashed(fork, held, keeps_message=is_plain)
            if places := await search.places_in(commit, known):
                raise AttemptFailed(
                    f"Nothing was pushed, since {named(places)}. Take it out. If it is no secret,"
                    " the runner needs `--plain-env` for it."
                )
            if held and (left := await self._ci_changes(commit, fork)):
                raise AttemptFailed(f"Nothing was pushed: undo the change to {named(list(left))}.")
        changes_base = await self._tree(commit) != await self._tree(fork)
        return Outgoing(commit, commit != self.tip, changes_base, sorted(held))

    async def _ci_changes(self, commit: str, fork: str) -> dict[str, str]:
        """Give each definition that the remote lacks in this form, with the entry to restore."""
        changed = await self._changed_definitions(fork, commit)
        if not self.pushed:
            return changed
        since_push = await self._changed_definitions(self.pushed, commit)
        # Where a person has changed a definition on the branch, theirs is the one to keep.
        theirs = await self._changed_definitions(
            await self._fork_point(self.pushed) or fork, self.pushed
        )
        return {
            path: since_push[path] if path in theirs else changed[path]
            for path in since_push
            if path in changed or path in theirs
        }

    async def _changed_definitions(self, before: str, after: str) -> dict[str, str]:
        """Give each one's former mode and id, which are zeros for a file that is new."""
        raw = (await self._read("diff-tree", "-r", "-z", "--no-renames", before, after)).split("\0")
        changes = zip(raw[1::2], (each.lstrip(":").split() for each in raw[::2]), strict=False)
        return {path: f"{x[0]} {x[2]}" for path, x in changes if is_ci_definition(path)}

    async def _squashed(self, fork: str, held: Mapping[str, str], *, keeps_message: bool) -> str:
        entries, mask = self.scratch / "entries", self.git.launcher.mask
        entries.write_text("".join(f"{entry}\t{path}\0" for path, entry in held.items()))
        await self._run("read-tree", self.tip)
        await self._run("update-index", "-z", "--index-info", stdin=entries)
        tree = await self._run("write-tree")
        known = await self._read("merge-base", "--independent", self.pushed or fork, fork)
        parents = sorted(known.split(), key=lambda each: each != self.pushed)
        if len(parents) == 1 and tree == await self._tree(parents[0]):
            return parents[0]
        last = ("log", "-1", "--no-merges", "--format=%B", self.tip, "--not", "--alternate-refs")
        text = (await self._read(*last) if keeps_message else "") or f"Work on {self.name}"
        (message := self.scratch / "message").write_text(mask.text(text))
        author = await self._read("log", "-1", "--format=user.name=%an%x00user.email=%ae", self.tip)
        identity = (word for each in author.split("\0") for word in ("-c", mask.text(each)))
        lineage = (word for parent in parents for word in ("-p", parent))
        return await self._run(*identity, "commit-tree", tree, *lineage, stdin=message)

    async def _fork_point(self, commit: str) -> str:
        return (await self.git.read(self.repository, "merge-base", commit, self.base) or "").strip()

    async def _tree(self, commit: str) -> str:
        return await self._read("rev-parse", f"{commit}^{{tree}}")

    async def _read(self, *arguments: str) -> str:
        """A check that cannot be made must not pass for one that found nothing."""
        if (printed := await self.git.read(self.repository, *arguments)) is None:
            raise AttemptFailed(f"{_ACTION} failed: git {arguments[0]} could not read the commits.")
        return printed.strip()

    async def _run(self, *arguments: str, stdin: Path = Path(os.devnull)) -> str:
        return await self.git.run(self.repository, *arguments, action=_ACTION, stdin=stdin)


def named(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
