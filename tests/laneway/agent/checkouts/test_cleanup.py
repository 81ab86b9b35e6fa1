"""A closed ticket's checkout is removed, but never with work that exists nowhere else."""

import shutil
from contextlib import suppress

import pytest

from laneway.agent.client.lease import LeaseLost
from laneway.agent.workspace.locks import DirectoryBusy
from tests.laneway.agent.projects import commits, run_in
from tests.laneway.agent.repositories import git


async def clean(project):
    cleanup = (await project.executor()).cleanup
    return [await cleanup.remove(each) for each in list(cleanup.checkouts())]


async def test_unsaved_work_keeps_a_checkout(project):
    scripts = [
        "touch untracked; git config status.showUntrackedFiles no",
        "echo edited > README.md",
        "echo edited > README.md; git stash -q",
        f"git switch -qc other; {commits('a.txt')}; git switch -q -",
        f"git switch -q --detach; {commits('a.txt')}",
        "rm -r .git",
    ]
    for number, script in enumerate([*scripts, "echo Noted. >> docs/00-project-state.md"]):
        await project.work(script, number)
    *kept, broken, removed = await clean(project)
    assert kept == [*["it has uncommitted work"] * 2, *["it has unpushed work"] * 3]
    assert ("commits failed" in broken, removed) == (True, None)
    assert [project.checkout(n).exists() for n in range(7)] == [*[True] * 6, False]
    assert "Noted." in (project.clone / "docs/00-project-state.md").read_text()


async def test_a_branch_that_was_pushed_goes_even_once_the_remote_has_dropped_it(project):
    await project.work(commits("work.txt"))
    git(project.kept, "push", "origin", "agent/rig-7")
    git(project.origin, "branch", "-D", "agent/rig-7")
    await clean(project)
    assert not project.checkout().exists()
    assert git(project.kept, "show", "agent/rig-7:work.txt") == "work"


async def test_a_workspace_that_was_moved_keeps_its_checkouts_and_commits(project):
    for number in (1, 2, 3):
        await project.work(commits("work.txt"), number)
    git(project.kept, "push", "origin", "agent/rig-3")
    shutil.rmtree(project.checkout(2))
    project.move("renamed")
    assert git(project.kept, "show", "agent/rig-1:README.md")
    for number in (1, 2):
        await project.work(commits("more.txt"), number)
        assert git(project.kept, "show", f"agent/rig-{number}~:work.txt") == "work"
    assert await clean(project) == [*["it has unpushed work"] * 2, None]


async def test_a_checkout_in_use_is_left_alone(project):
    async with project.prepare():
        with pytest.raises(DirectoryBusy):
            await clean(project)


async def test_the_commits_of_a_run_that_was_stopped_are_taken_afterwards(project):
    with suppress(LeaseLost):
        async with project.prepare() as prepared:
            await run_in(prepared, commits("work.txt"))
            raise LeaseLost
    cleanup = (await project.executor()).cleanup
    await cleanup.collect(*cleanup.checkouts())
    assert git(project.kept, "show", "agent/rig-7:work.txt") == "work"
