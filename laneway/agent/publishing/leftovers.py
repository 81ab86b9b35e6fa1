"""Brings a checkout's work onto its branch, and that branch up to date with the remote's."""

from laneway.agent.checkouts.checkout import Checkout
from laneway.agent.checkouts.git import Git
from laneway.agent.checkouts.mirror import FETCH_FROM_MIRROR
from laneway.agent.errors import AttemptFailed
from laneway.agent.slugs import slug

# Submodules are left out, since a commit inside one is never pushed.
_COMMIT_AND_MERGE = rf"""
branch=$2
git config user.email >/dev/null || identity="-c user.name=$3 -c user.email=$3@agents.invalid"
git() {{ command git -c core.hooksPath=/dev/null -c commit.gpgSign=false $identity "$@"; }}
stop() {{ echo "stopped:$1"; exit 0; }}

[ ! -e .git/rebase-merge ] && [ ! -e .git/rebase-apply ] || stop rebase
git diff -z --name-only --diff-filter=U | xargs -0r grep -Els '^(<{{7}}|>{{7}}) ' -- | grep -q . &&
    stop conflict
if [ "$(git symbolic-ref -q --short HEAD)" != "$branch" ]; then
    [ -z "$(git rev-list -1 --ignore-missing "refs/heads/$branch" --not HEAD)" ] || stop branch
    git update-ref "refs/heads/$branch" HEAD
    git symbolic-ref HEAD "refs/heads/$branch"
fi
{{ printf '.\0'; git ls-files -zs | sed -zn 's/^160000 [^\t]*\t/:(exclude,literal)/p'; }} |
    git add -A --pathspec-from-file=- --pathspec-file-nul
if [ -e .git/MERGE_HEAD ]; then
    git commit -q --no-edit
elif ! git diff --cached --quiet; then
    git commit -qm "Commit what the agent left on $branch"
fi
{FETCH_FROM_MIRROR}
if [ -n "$4" ] && ! git merge -q --ff --no-edit -m "Merge what was pushed to $branch" "$4"; then
    git merge --abort || true
    stop pushed
fi
"""
_MOVE_TO_PUSHED = f'{FETCH_FROM_MIRROR}; git reset -q --soft "$2"'
_REASONS = {
    "rebase": "a rebase is unfinished. Finish it or abort it",
    "conflict": "a file still has a merge's conflict markers. Resolve the conflict and commit",
    "branch": "the checkout has left `{branch}` and its commits. Put the work on that branch",
    "pushed": "the commits on `origin/{branch}` conflict with this work. Run"
    " `git merge origin/{branch}`, and keep what others have pushed",
}


async def commit_and_merge(git: Git, checkout: Checkout, agent: str, pushed: str | None) -> None:
    """Commit what is left, and merge the `pushed` commit. Raise `AttemptFailed` with what to do."""
    arguments = checkout.mirror.path, checkout.branch, slug(agent) or "agent", pushed or ""
    said = await git.run_sandboxed(
        checkout.access, _COMMIT_AND_MERGE, *arguments, action="Committing what was left"
    )
    if reason := _REASONS.get(said.rpartition("\n")[2].removeprefix("stopped:")):
        raise AttemptFailed(f"Nothing was pushed, since {reason.format(branch=checkout.branch)}.")


async def move_to_pushed(git: Git, checkout: Checkout, commit: str) -> None:
    """Put the checkout's branch on a pushed commit that has the same files."""
    arguments = checkout.mirror.path, commit
    await git.run_sandboxed(checkout.access, _MOVE_TO_PUSHED, *arguments, action="Fetching")
