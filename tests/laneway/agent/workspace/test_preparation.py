"""Clones, scaffolds and each ticket's own checkout."""

import asyncio
import shlex
import shutil

import pytest

from laneway.agent.errors import AttemptFailed, TicketBlocked
from laneway.agent.workspace.preparation import CLONED
from tests.laneway.agent.projects import commits, run_in
from tests.laneway.agent.repositories import commit, git, repository

STATE = "docs/00-project-state.md"


async def test_tickets_that_start_together_share_one_clone(project):
    await project.executor()
    both = await asyncio.gather(project.work(number=1), project.work(number=2))
    assert sorted(prepared.notes for prepared in both) == [[], [CLONED]]
    for number, prepared in enumerate(both, 1):
        assert git(prepared.directory, "branch", "--show-current") == f"agent/rig-{number}"
        assert git(prepared.directory, "remote", "get-url", "origin") == project.url
        assert "Leave Management" in (prepared.directory / STATE).read_text()


async def test_a_second_ticket_starts_from_the_present_default_branch_alone(project):
    first = (await project.work(commits("unreviewed.txt"), 1)).directory
    git(project.origin, "switch", "-c", "trunk")
    commit(project.origin, "new.txt")
    unreviewed = git(first, "rev-parse", "HEAD")
    unseen = f"! git cat-file -e {unreviewed} && ! test -e {project.kept} && ! test -e {first}"
    second = (await project.work(unseen, 2)).directory
    assert git(second, "rev-parse", "HEAD") == git(project.origin, "rev-parse", "trunk")
    assert git(project.kept, "rev-parse", "agent/rig-1") == unreviewed
    assert git(first, "show", "--name-only", "--format=") == "unreviewed.txt"


async def test_a_checkout_borrows_its_objects_and_cannot_write_them(project):
    objects = "$(cat .git/objects/info/alternates)"
    prepared = await project.work(f"test -d {objects}/pack; ! touch {objects}/mine")
    assert git(prepared.directory, "count-objects").startswith("0 objects")


async def test_a_persons_own_clone_needs_no_permission_and_gives_no_credential_away(project):
    git(project.directory, "clone", project.url, project.clone)
    git(project.clone, "remote", "set-url", "origin", "https://dana:hunter2@forge.invalid/leave")
    commit(project.clone, "local.txt")
    commit(project.origin, "new.txt")
    rewrite = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{project.url}.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://dana:hunter2@forge.invalid/leave",
    }
    script = f"! grep -r hunter2 . {project.root}"
    prepared = await project.work(script, about="", allow_clone=None, env=rewrite)
    assert sorted(each.name for each in prepared.directory.glob("*.txt")) == ["new.txt"]
    assert git(prepared.directory, "config", "remote.origin.url") == "https://forge.invalid/leave"


async def test_a_follow_up_keeps_its_work_and_an_untouched_checkout_moves_on(project):
    await project.work(f"{commits('done.txt')}; touch half-done", 1)
    await project.work(number=2)
    commit(project.origin, "new.txt")
    await project.work("test -e half-done; git cat-file -e origin/main:new.txt", 1)
    await project.work("test -e new.txt", 2)


async def test_a_removed_checkout_comes_back_with_its_commits(project):
    shutil.rmtree((await project.work(commits("work.txt"))).directory)
    assert ((await project.work()).directory / "work.txt").exists()


async def test_another_machine_takes_up_the_pushed_branch(project):
    git(project.origin, "switch", "-c", "agent/rig-7")
    commit(project.origin, "pushed.txt")
    git(project.origin, "switch", "main")
    assert ((await project.work()).directory / "pushed.txt").exists()


@pytest.mark.parametrize("branch", ["agent/rig-7", "feature/x"])
async def test_a_linked_worktree_becomes_a_clone_with_its_work(project, branch):
    git(project.directory, "clone", project.url, project.clone)
    git(project.clone, "worktree", "add", "-b", "agent/rig-7", path := project.checkout())
    git(path, "switch", "-C", branch)
    commit(path, "committed.txt")
    (path / "README.md").write_text("Edited.")
    for folder, notes in ((project.clone, "State\nShared.\n"), (path, "State\nIts own.\n")):
        (folder / "docs").mkdir()
        (folder / STATE).write_text(notes)
    tip = git(path, "rev-parse", "HEAD")
    prepared = await project.work("git commit -qam Finish")
    assert git(path, "branch", "--show-current") == branch
    assert git(project.kept, "rev-parse", "agent/rig-7~") == tip
    assert git(project.kept, "show", "agent/rig-7:README.md") == "Edited."
    assert prepared.state_doc == (path / STATE).read_text() == "State\nShared.\nIts own.\n"


async def test_a_linked_worktree_keeps_what_is_staged(project):
    git(project.directory, "clone", project.url, project.clone)
    git(project.clone, "worktree", "add", "-b", "agent/rig-7", path := project.checkout())
    (path / "README.md").write_text("Staged.")
    git(path, "add", "README.md")
    (path / "README.md").write_text("Edited.")
    await project.work()
    assert git(path, "show", ":README.md") == "Staged."
    assert (path / "README.md").read_text() == "Edited."


async def test_a_linked_worktree_that_cannot_be_read_is_left_for_a_person(project):
    git(project.directory, "clone", project.url, project.clone)
    git(project.clone, "worktree", "add", "-b", "agent/rig-7", project.checkout())
    commit(project.checkout(), "committed.txt")
    project.move("renamed")
    with pytest.raises(TicketBlocked) as blocked:
        await project.work()
    _, *arguments = shlex.split(blocked.value.needed.split("`")[1])
    git(project.root, *arguments)
    await project.work("git cat-file -e HEAD:committed.txt")


async def test_commits_that_a_follow_up_leaves_behind_stay_in_the_reflog(project):
    await project.work(f"git switch -q --detach; {commits('first.txt')}")
    await project.work(f"git switch -q agent/rig-7; {commits('second.txt')}")
    await project.work(f"git switch -q --detach HEAD~; {commits('third.txt')}")
    await project.work("git switch -q agent/rig-7")
    git(project.kept, "gc", "--prune=now")
    kept = git(project.kept, "log", "--reflog", "--format=%s").splitlines()
    assert {"Write first.txt", "Write second.txt", "Write third.txt"} <= set(kept)


async def test_work_on_a_detached_head_is_kept_and_follows_a_ticket_to_its_new_key(project):
    await project.work(f"git switch -q --detach; {commits('work.txt')}")
    assert git(project.kept, "show", "agent/rig-7:work.txt") == "work"
    assert (await project.work(key="OPS-42")).directory == project.checkout()


async def test_a_passed_value_stays_out_of_the_next_tickets_state_doc(project):
    passing = {"pass_env": "MODEL_KEY,MODE", "env": {"MODEL_KEY": "hunter2", "MODE": "test"}}
    await project.work(f'echo "Used $MODEL_KEY in $MODE." >> {STATE}', **passing)
    assert "Used *** in test." in (project.clone / STATE).read_text()


async def test_only_submodules_that_may_be_cloned_are(project):
    repository(project.origin.with_name("rates"))
    elsewhere = repository(project.directory / "elsewhere")
    for url, path in (("../rates", "lib/rates"), (elsewhere, "private")):
        git(project.origin, "-c", "protocol.file.allow=always", "submodule", "add", url, path)
    git(project.origin, "commit", "-m", "Add submodules")
    prepared = await project.work('test -z "$(git status --short)"; git -C lib/rates log')
    assert (prepared.directory / "lib/rates/README.md").exists()
    assert not list((prepared.directory / "private").iterdir())
    assert prepared.notes[1:] == ["left out submodules that the runner may not clone: `private`"]


async def test_a_project_with_no_remote_is_worked_on_in_place_unless_asked(project):
    repository(project.clone)
    assert (await project.work(commits("first.txt"), 1)).directory == project.clone
    prepared = await project.work("test -e first.txt", 2, worktrees=True)
    assert prepared.directory == project.checkout(2)


async def test_a_repository_with_no_commit_is_worked_on_in_place(project):
    git(project.origin.parent, "init", "empty")
    prepared = await project.work(about=f"{project.origin.parent.as_uri()}/empty")
    assert (prepared.directory, prepared.notes) == (project.clone, [CLONED])


async def test_work_in_place_is_fetched_for_and_leaves_the_scaffold_out(project):
    await project.work(commits("work.txt"), worktrees=False)
    assert git(project.clone, "show", "--name-only", "--format=") == "work.txt"
    git(project.origin, "branch", "newer")
    (project.clone / "web").mkdir()
    script = f"{commits('page.txt')}; ! touch ../README.md"
    await project.work(script, about="Directory: projects/leave-management/web", worktrees=False)
    assert "origin/newer" in git(project.clone, "branch", "--remotes")


async def test_an_origin_out_of_reach_stops_only_new_work(project):
    first = await project.work()
    shutil.rmtree(project.origin)
    assert (await project.work()).directory == first.directory
    assert (await project.work(worktrees=False)).directory == project.clone
    with pytest.raises(AttemptFailed, match=r"Fetching .*leave failed"):
        await project.work(number=8)


async def test_a_failed_clone_leaves_no_folder(project):
    with pytest.raises(AttemptFailed, match=r"Cloning .*gone failed.*not appear to be a git"):
        await project.work(about=f"{project.origin.parent.as_uri()}/gone")
    assert not list(project.clone.parent.iterdir())


async def test_the_state_doc_passes_on_even_between_tickets_that_run_together(project):
    async with project.prepare(1) as one, project.prepare(2) as two:
        await run_in(one, f"echo 'One was here.' >> {STATE}")
        await run_in(two, f"echo 'Two was here.' >> {STATE}")
    third = await project.work('test -z "$(git status --short)"', 3)
    assert third.state_doc == (third.directory / STATE).read_text()
    assert (third.state_doc.count("One was here."), third.state_doc.count("Two was here.")) == (
        1,
        1,
    )


async def test_a_repository_keeps_its_own_state_doc_and_unmerged_notes_reach_the_brief(project):
    commit(project.origin, STATE, "Ours.\n")
    await project.work(f"echo 'One was here.' >> {STATE}; git commit -qam Note", 1)
    second = await project.work(number=2)
    assert second.state_doc == "Ours.\nOne was here.\n"
    assert {(each / STATE).read_text() for each in (second.directory, project.clone)} == {"Ours.\n"}
    git(project.origin, "pull", project.kept, "agent/rig-1")
    assert (await project.work(number=3)).state_doc == second.state_doc


async def test_nothing_is_written_through_a_link_in_a_clone(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (project.origin / "docs").symlink_to(outside)
    commit(project.origin, "other.txt")
    with pytest.raises(TicketBlocked, match="symbolic link"):
        await project.work()
    assert not list(outside.iterdir())
