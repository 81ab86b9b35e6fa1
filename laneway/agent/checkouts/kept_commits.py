"""The repository that keeps every ticket's commits. No command ever sees it."""

import os
from dataclasses import dataclass
from pathlib import Path

from laneway.agent.checkouts.git import Git
from laneway.agent.checkouts.mirror import FetchSource, GitMirror, public_url
from laneway.agent.sandbox.access import Access

_FETCH = (
    *("-c", "fetch.fsckObjects=true", "fetch", "--quiet", "--prune", "--no-tags"),
    *("--no-write-fetch-head", "--no-recurse-submodules"),
)
# A command may abandon commits that an earlier run made, and then only the reflog leads to them.
_REFLOGS = {
    "gc.reflogExpire": "never",
    "gc.reflogExpireUnreachable": "never",
    "core.logAllRefUpdates": "always",
}


@dataclass(frozen=True, slots=True)
class KeptCommits:
    path: Path
    mirror: GitMirror

    async def keep_from(self, git: Git, checkout: Access, branch: str, source: FetchSource) -> None:
        """Keep all of a checkout's branches, and its ticket's one under that branch's own name.

        That one also takes the commits that a command made on top of it under another name.
        """
        await git.create_bare(self.path)
        self._borrow_objects()
        await self._keep_reflogs(git)
        action, own = "Keeping the checkout's commits", f"refs/checkouts/{branch}"
        head, tip = f"refs/checked-out/{branch}", f"{own}/{branch}"
        wanted = (f"+refs/heads/*:{own}/*", f"+HEAD:{head}")
        await git.fetch_untrusted(self.path, checkout, _FETCH, *wanted, action=action)
        # Git also prints nothing where the command has renamed or deleted the branch.
        if not await git.read(self.path, "rev-list", "-1", f"{head}..{tip}", "--"):
            tip = head
        await git.run(self.path, "update-ref", f"refs/heads/{branch}", tip, action=action)
        # With an origin, a person can push from here, and git records that they did.
        url = public_url(str(source))
        if await git.read(self.path, "config", "remote.origin.url") != f"{url}\n":
            tracking = "+refs/heads/*:refs/remotes/origin/*"
            await git.run(self.path, "config", "remote.origin.fetch", tracking, action=action)
            await git.run(self.path, "config", "remote.origin.url", url, action=action)

    async def tip(self, git: Git, branch: str) -> str | None:
        return await git.commit_at(self.path, f"refs/heads/{branch}")

    async def pushed_tip(self, git: Git, branch: str) -> str | None:
        return await git.commit_at(self.path, f"refs/remotes/origin/{branch}")

    async def record_push(self, git: Git, branch: str, commit: str) -> None:
        reference = f"refs/remotes/origin/{branch}"
        await git.run(self.path, "update-ref", reference, commit, action="Running git")

    def _borrow_objects(self) -> None:
        """A relative path stays true when the workspace is moved."""
        own, borrowed = ((each / "objects").resolve() for each in (self.path, self.mirror.path))
        (own / "info/alternates").write_text(f"{os.path.relpath(borrowed, own)}\n")

    async def _keep_reflogs(self, git: Git) -> None:
        if not await git.read(self.path, "config", "--local", "core.logAllRefUpdates"):
            for name, value in _REFLOGS.items():
                await git.run(self.path, "config", name, value, action="Running git")
