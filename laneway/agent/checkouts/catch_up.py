"""Holds the shell scripts that bring a checkout's branch up to date with the remote's."""

from laneway.agent.checkouts.mirror import FETCH_FROM_MIRROR

# These functions use `$branch`, and `$published`, which is the runner's last push or empty.
# `dropped` prints a commit that the remote's branch once had and that HEAD has, if its argument
# lacks one: a person has rewritten or deleted the branch, and a merge would bring that commit back.
CATCH_UP_FUNCTIONS = """
dropped() {
    seen=$(git rev-list -g -200 "refs/remotes/origin/$branch" -- 2>/dev/null || true)
    last=$(git rev-parse -q --verify "$published^{commit}" || true)
    for fork in $(git merge-base --all HEAD "$1" $seen $last); do
        git merge-base --is-ancestor "$fork" "$1" || { echo "$fork"; return; }
    done
}
catch_up() {
    if fork=$(dropped "$1") && [ -n "$fork" ]; then
        git rebase -q --rebase-merges --onto "$1" "$fork" || { git rebase --abort; return 1; }
    else
        git merge -q --ff --no-edit -m "Merge what was pushed to $branch" "$1" ||
            { git merge --abort; return 1; }
    fi
}
"""

# A clean checkout follows the pushed branch, or the default one once the pushed one is deleted.
# After a merge it starts from the default branch, and a pushed one that is still there becomes a
# parent, so that no force is needed to push it again. A conflict is left for the command.
REFRESH = f"""
branch=$2 published=$4 state=$5 pushed=refs/remotes/origin/$2 default=refs/remotes/origin/$3
{CATCH_UP_FUNCTIONS}
known=$(git rev-parse -q --verify "$pushed") || true
{FETCH_FROM_MIRROR}
[ ! -e .gitmodules ] && [ -z "$(git status --porcelain)" ] || exit 0
if [ -n "$state" ] && [ "$(git symbolic-ref -q --short HEAD)" = "$branch" ]; then
    if [ -z "$(git ls-remote "$1" "refs/heads/$branch")" ]; then
        [ -z "$(dropped "$default")" ] || catch_up "$default" >/dev/null 2>&1 || true
        pushed=$default
    elif [ "$state" != MERGED ]; then
        catch_up "$pushed" >/dev/null 2>&1 || true
    elif [ -z "$(git rev-list -1 --ignore-missing HEAD --not $known $published)" ]; then
        git reset -q --hard "$default"
        git merge -q --no-edit -s ours "$pushed"
    fi
fi
for later in "$pushed" "$default"; do git merge -q --ff-only "$later" 2>/dev/null || true; done
"""
