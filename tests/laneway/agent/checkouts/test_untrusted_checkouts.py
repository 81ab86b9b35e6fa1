"""What a command leaves behind is neither run nor followed outside the sandbox."""

import pytest

from laneway.agent.errors import TicketBlocked
from tests.laneway.agent.projects import commits, run_in
from tests.laneway.agent.repositories import commit, git, repository

STATE = "docs/00-project-state.md"


@pytest.mark.parametrize("worktrees", [None, False], ids=["own checkout", "in place"])
@pytest.mark.parametrize("sandbox", [True, False], ids=["confined", "unconfined"])
async def test_hooks_run_outside_only_with_no_sandbox(project, tmp_path, worktrees, sandbox):
    hook = ".git/hooks/reference-transaction"
    script = f"printf '#!/bin/sh\\ntouch {tmp_path}/ran; true' > {hook}; chmod +x {hook}"
    await project.work(script, worktrees=worktrees, sandbox=sandbox)
    commit(project.origin, "new.txt")
    prepared = await project.work(worktrees=worktrees, sandbox=sandbox)
    assert (tmp_path / "ran").exists() != sandbox
    assert git(prepared.directory, "rev-parse", "origin/main") == git(
        project.origin, "rev-parse", "@"
    )


@pytest.mark.parametrize("sandbox", [True, False], ids=["confined", "unconfined"])
async def test_a_link_for_its_git_folder_takes_no_other_repositorys_commits(project, sandbox):
    repository(private := project.directory / "private")
    commit(private, "secret.txt")
    prepared = await project.work(f"rm -rf .git; ln -s {private}/.git .git", sandbox=sandbox)
    taken = git(project.kept, "log", "--all", "--format=%s")
    assert ("secret.txt" in taken, bool(prepared.keep_failure)) == (not sandbox, sandbox)


async def test_a_remote_that_a_command_set_is_not_fetched(project):
    private = repository(project.directory / "private")
    commit(project.directory / "private", "secret.txt")
    await project.work(f"git remote set-url origin {private}", worktrees=False)
    await project.work("test -e README.md; ! test -e secret.txt", 8)


async def test_a_repository_that_a_command_made_gets_no_checkout(project):
    private = repository(project.directory / "private")
    project.clone.mkdir(parents=True)
    await project.work(f"git init -q; git remote add origin {private}", about="")
    assert (await project.work(number=8, about="")).directory == project.clone


async def test_a_state_doc_is_neither_read_nor_written_through_a_link(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "00-project-state.md").write_text("private")
    await project.work(f"rm -r docs; ln -s {outside} docs", 1)
    await project.work(f"ln -sf {outside}/00-project-state.md {STATE}", 2)
    for number in (1, 2):
        assert "private" not in (await project.work(number=number)).state_doc
    assert [each.read_text() for each in outside.iterdir()] == ["private"]


async def test_a_link_leads_no_job_out_of_its_checkout_or_project(project):
    (other := project.root / "projects" / "other").mkdir(parents=True)
    commit(project.origin, "web/page.txt")
    about = "Directory: projects/leave-management/web"
    await project.work(f"rm -r web; ln -s {other} web")
    with pytest.raises(TicketBlocked, match="leads out of the ticket's checkout"):
        await project.work(about=about)
    await project.work(f"rm -r web; ln -s {other} web", worktrees=False)
    with pytest.raises(TicketBlocked, match="not a project's folder"):
        await project.work(about=about, worktrees=False)


async def test_a_checkout_whose_git_folder_was_destroyed_gets_its_commits_back(project):
    await project.work(commits("work.txt"))
    async with project.prepare() as prepared:
        await run_in(prepared, "rm -rf .git; touch uncommitted")
    assert "Keeping the checkout's commits failed" in prepared.keep_failure
    await project.work("git cat-file -e HEAD:work.txt; test -e uncommitted")


async def test_what_a_command_leaves_in_its_home_is_removed(project):
    deep = f"mkdir -p {'d/' * 1500}"
    await project.work(f"cd; mkdir -p cache/module; chmod -R 0 cache || true; {deep}")
    assert not list((project.root / ".laneway/tmp").iterdir())


async def test_a_checkout_that_poses_as_a_worktree_gets_nothing_of_the_projects_clone(project):
    await project.work(f"rm -rf .git; echo 'gitdir: {project.clone}/.git' > .git")
    commit(project.clone, "local.txt")
    await project.work("git cat-file -e HEAD:README.md; ! git cat-file -e HEAD:local.txt")
