"""Brings a checkout's work onto its branch, and that branch up to date with the remote's."""

from typing import NamedTuple

from laneway.agent.checkouts.catch_up import CATCH_UP_FUNCTIONS
from laneway.agent.checkouts.checkout import Checkout
from laneway.agent.checkouts.git import Git
from laneway.agent.checkouts.mirror import FETCH_FROM_MIRROR
from laneway.agent.errors import AttemptFailed
from laneway.agent.slugs import slug

# A script's third argument is the name to commit under, where git has none.
_PLAIN_GIT = """
git config user.email >/dev/null || identity="-c user.name=$3 -c user.email=$3@agents.invalid"
git() { command git -c core.hooksPath=/dev/null -c commit.gpgSign=false $identity "$@"; }
"""
# Submodules are left out, since a commit inside one is never pushed.
_COMMIT_AND_CATCH_UP = rf"""
branch=$2 published=$6 onto=
{_PLAIN_GIT}
{CATCH_UP_FUNCTIONS}
stop() {{ printf '\nstopped:%s\n' "$1"; exit 0; }}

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
if [ -n "$4" ]; then onto=$4; elif [ -n "$published" ] && [ -n "$(dropped "$5")" ]; then onto=$5; fi
if [ -n "$onto" ] && ! catch_up "$onto"; then
    fork=$(dropped "$onto")
    [ -z "$fork" ] || stop "rewritten git rebase --onto $onto $fork"
    stop "pushed git merge origin/$branch"
fi
"""
# What was held back stays in one commit on top, which a later push may be allowed to send.
_MOVE_TO_PUSHED = f"""
{_PLAIN_GIT}
{FETCH_FROM_MIRROR}
git reset -q --soft "$2"
git diff --cached --quiet || git commit -qm "Change CI definitions"
"""
_REASONS = {
    "rebase": "a rebase is unfinished. Finish it or abort it",
    "conflict": "a file still has a merge's conflict markers. Resolve the conflict and commit",
    "branch": "the checkout has left `{branch}` and its commits. Put the work on that branch",
    "pushed": "the commits on `origin/{branch}` conflict with this work. Run `{command}`, and keep"
    " what others have pushed",
    "rewritten": "someone has rewritten or deleted `origin/{branch}`, and this work conflicts with"
    " that. Run `{command}`, and bring back nothing that they removed",
}


class RemoteTips(NamedTuple):
    """`pushed` is the tip of the ticket's branch at the remote, if that has it."""

    base: str
    base_tip: str
    pushed: str | None


async def commit_and_catch_up(
    git: Git, checkout: Checkout, agent: str, tips: RemoteTips, published: str | None
) -> None:
    """`published` is the runner's last push. Raise `AttemptFailed` with what is left to do."""
    names = checkout.mirror.path, checkout.branch, slug(agent) or "agent"
    commits = tips.pushed or "", tips.base_tip, published or ""
    said = await git.run_sandboxed(
        checkout.access, _COMMIT_AND_CATCH_UP, *names, *commits, action="Committing what was left"
    )
    why, _, command = said.rpartition("\n")[2].removeprefix("stopped:").partition(" ")
    if why in _REASONS:
        reason = _REASONS[why].format(branch=checkout.branch, command=command)
        raise AttemptFailed(f"Nothing was pushed, since {reason}.")


async def move_to_pushed(git: Git, checkout: Checkout, agent: str, commit: str) -> None:
    """Put the checkout's branch on the commit that was pushed in the place of its own."""
    arguments = checkout.mirror.path, commit, slug(agent) or "agent"
    await git.run_sandboxed(checkout.access, _MOVE_TO_PUSHED, *arguments, action="Fetching")
