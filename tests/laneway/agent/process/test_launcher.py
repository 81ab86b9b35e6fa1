"""Nothing that a command does can hang its job, or outlive it."""

import asyncio
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from laneway.agent.errors import RunnerError
from laneway.agent.process import guard
from laneway.agent.process.output import TAIL_BYTES, Output
from laneway.agent.sandbox.access import Access
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.locks import DirectoryBusy
from tests.laneway.agent.executors import executor_with
from tests.laneway.agent.processes import is_running, processes_with
from tests.support import eventually

linux = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux confines, and hands orphans back"
)


class Shell:
    def __init__(self, launcher, directory):
        self.directory, self.output, self.launcher = directory, Output(), launcher
        self.deadline = launcher.deadline

    def start(self, script, seconds=60, locks=(), **options):
        access = Access(self.directory, [self.directory], variables={"OF": str(self.directory)})
        launcher = replace(self.launcher, locks=locks)
        run = launcher.run_sandboxed(["sh", "-c", script], access, self.output, seconds, **options)
        return asyncio.create_task(run)

    @property
    def pids(self):
        return processes_with("OF", str(self.directory))

    async def pids_once_it_prints(self):
        await eventually(lambda: self.output.tail)
        pids = self.pids
        assert len(pids) >= 2
        return pids

    @property
    def guard_process(self):
        pids = self.pids
        (own,) = (each for each in psutil.Process().children() if each.pid in pids)
        assert guard.__file__ in own.cmdline()
        return own


@pytest.fixture(params=[pytest.param(True, id="confined", marks=linux), False])
async def shell(request, tmp_path):
    executor = await executor_with(tmp_path / "work", sandbox=request.param)
    return Shell(executor.launcher, tmp_path)


async def test_unread_input_and_a_flood_of_output_hang_nothing(shell, tmp_path):
    (brief := tmp_path / "brief").write_bytes(b"x" * 5_000_000)
    script = r"head -c 30000000 /dev/zero | tr '\0' y; printf '\033[31m\377end\0' >&2; exit 3"
    assert (await shell.start(script, stdin=brief)).code == 3
    assert shell.output.tail.endswith("yy\ufffdend")
    assert len(shell.output.tail) <= TAIL_BYTES


@pytest.mark.parametrize("child", ["sleep 600", pytest.param("setsid sleep 600", marks=linux)])
async def test_a_child_that_is_left_behind_is_ended(shell, child):
    running = shell.start(f"{child} & echo started; until [ -e go ]; do sleep 0.01; done")
    pids = await shell.pids_once_it_prints()
    (shell.directory / "go").touch()
    assert (await running).ok
    await eventually(lambda: not any(map(is_running, pids)))


async def test_a_time_out_is_no_success_even_if_the_command_says_so(shell):
    ended = await shell.start("trap 'exit 0' TERM; sleep 600 & wait", seconds=0.3)
    assert ended.timed_out
    assert not ended.ok


async def test_a_stopped_command_may_tidy_up_and_keeps_its_lock_meanwhile(shell, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.check()
    tidy = "touch tidying; until [ -e tidy ]; do sleep 0.01; done; exit"
    with workspace.locks.hold(folder := workspace.projects / "a") as locks:
        running = shell.start(f"trap '{tidy}' TERM; sleep 600 & echo $$ $!; wait", locks=locks)
        pids = await shell.pids_once_it_prints()
    # The guard frees the lock by exiting, so it is the one process that may still be seen then.
    pids.remove(shell.guard_process.pid)
    running.cancel()
    await eventually((tmp_path / "tidying").exists)
    with pytest.raises(DirectoryBusy), workspace.locks.hold(folder):
        pass
    (tmp_path / "tidy").touch()
    await workspace.locks.until_free(folder)
    assert not any(map(is_running, pids))
    await asyncio.wait([running])


async def test_the_deadline_ends_a_command_that_will_not_stop(shell):
    running = shell.start("trap '' TERM; echo $$; sleep 600")
    pids = await shell.pids_once_it_prints()
    shell.deadline.move(guard.now())
    assert (await running).expired
    assert not any(map(is_running, pids))


async def test_a_command_does_not_outlive_its_guard(shell):
    running = shell.start("sleep 600 & echo $$ $!; wait")
    pids = await shell.pids_once_it_prints()
    shell.guard_process.kill()
    assert not (await running).ok
    await eventually(lambda: not any(map(is_running, pids)))


async def test_a_missing_program_is_told_from_one_that_exits_127(shell, tmp_path):
    assert (await shell.start("exit 127")).code == 127
    with pytest.raises(RunnerError, match=r"cannot start .*gone: No such file"):
        await shell.launcher.run_sandboxed([f"{tmp_path}/gone"], Access(Path("/")), Output(), 60)
