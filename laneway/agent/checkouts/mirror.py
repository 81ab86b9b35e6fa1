"""The runner's copy of a project's remote, whose objects every checkout borrows read-only."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from laneway.agent.checkouts.git import CLONE_SECONDS, FETCH_SECONDS, Git
from laneway.agent.errors import TicketBlocked
from laneway.agent.sandbox.access import Access
from laneway.agent.workspace.files import STATE_DOC

# This is a remote's URL, or the project's own clone where it has no remote.
FetchSource = str | Path

_EVERYTHING = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_FETCH = ("fetch", "--quiet", "--prune", "--no-write-fetch-head", "--no-recurse-submodules")
# A script's first argument is the mirror. A branch that has gone is not pruned, since it still
# shows what was pushed.
FETCH_FROM_MIRROR = (
    'git fetch -q --no-recurse-submodules "$1" "+refs/heads/*:refs/remotes/origin/*"'
)


def public_url(url: str) -> str:
    """Return the URL without the credential that a person's own clone may hold."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url, flags=re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class GitMirror:
    """It holds no URL and nothing that the remote lacks, so a command may read all of it."""

    path: Path

    async def update(self, git: Git, source: FetchSource) -> None:
        """Fetch every branch, and point HEAD at the source's present default one."""
        await git.create_bare(self.path)
        is_new = not await self._branches(git)
        seconds = CLONE_SECONDS if is_new else FETCH_SECONDS

        async def ask_source(verb: Sequence[str], *wanted: str) -> str:
            if isinstance(source, Path):
                clone = Access(source, readable=[source])
                return await git.fetch_untrusted(self.path, clone, verb, *wanted, action="Fetching")
            action = f"{'Cloning' if is_new else 'Fetching'} {source}"
            arguments = (*verb, "--", source, *wanted)
            return await git.run(self.path, *arguments, action=action, seconds=seconds)

        asking = ask_source(("ls-remote", "--symref"), "HEAD"), ask_source(_FETCH, *_EVERYTHING)
        head, fetched = await asyncio.gather(*asking, return_exceptions=True)
        for result in (fetched, head):
            if isinstance(result, BaseException):
                raise result
        named = re.findall(r"^ref: refs/heads/(\S+)\tHEAD$", str(head), re.MULTILINE)
        if not (branches := await self._branches(git)):
            return
        guesses = (*named, "main", "master", *(branches if len(branches) == 1 else ()))
        if not (default := next((name for name in guesses if name in branches), None)):
            raise TicketBlocked("The project's repository has no default branch.", "Choose one.")
        if default != await self.default_branch(git):
            reference = f"refs/heads/{default}"
            await git.run(self.path, "symbolic-ref", "HEAD", reference, action="Running git")

    async def default_branch(self, git: Git) -> str | None:
        """Return None for a repository that has no commit yet."""
        head = await git.read(self.path, "rev-parse", "--symbolic-full-name", "HEAD", "--")
        return head.split()[0].removeprefix("refs/heads/") if head else None

    async def clone(self, git: Git, source: FetchSource, into: Path, *, borrow: bool) -> None:
        """Check nothing out, since large files are fetched from the origin that is set here."""
        # A hard link would let a command write the mirror's objects.
        sharing = "--shared" if borrow else "--no-hardlinks"
        cloning = ("clone", "--quiet", "--no-checkout", "--origin=origin", "--template=", sharing)
        await git.run(into, *cloning, "--", self.path, ".", action="Cloning")
        if isinstance(source, str):
            await git.run(into, "config", "remote.origin.url", public_url(source), action="Cloning")
        for folder in ("hooks", "info"):
            (into / ".git" / folder).mkdir(exist_ok=True)
        # This has no effect on a repository that has a state document of its own.
        (into / ".git/info/exclude").write_text(f"**/{STATE_DOC}\n")

    async def _branches(self, git: Git) -> list[str]:
        listing = ("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        return (await git.read(self.path, *listing) or "").split()
