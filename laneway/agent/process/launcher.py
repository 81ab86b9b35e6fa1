"""Runs a command under the guard, with a time limit, inside or outside the sandbox."""

import asyncio
import math
import os
import signal
import socket
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from io import FileIO
from pathlib import Path

from laneway.agent.errors import AttemptFailed, RunnerError
from laneway.agent.process import guard
from laneway.agent.process.masking import Mask
from laneway.agent.process.output import Sink
from laneway.agent.process.watchdog import StopReason, Watchdog
from laneway.agent.sandbox.access import Access, Sandbox, SandboxNotStarted


class Deadline:
    """The listening guards kill their commands at this time, on the clock of `guard.now`."""

    def __init__(self, at: float = math.inf) -> None:
        self.at = at
        self.listeners: set[Callable[[], None]] = set()

    def move(self, at: float) -> None:
        self.at = at
        for listener in self.listeners:
            listener()


@dataclass(frozen=True, slots=True)
class ExitStatus:
    code: int
    stopped: StopReason | None = None
    # The deadline passed, so the guard killed it.
    expired: bool = False

    @property
    def timed_out(self) -> bool:
        return self.stopped is StopReason.TIMEOUT

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.stopped

    def __str__(self) -> str:
        if self.timed_out:
            return "ran past its time limit"
        if self.code < 0:
            return f"was ended by signal {-self.code} ({signal.strsignal(-self.code)})"
        return f"exited with status {self.code}"


@dataclass(frozen=True, slots=True)
class Launcher:
    """One attempt's processes share a launcher. The sandbox passes on less of `environment`."""

    environment: Mapping[str, str]
    deadline: Deadline
    sandbox: Sandbox
    mask: Mask
    locks: Sequence[int] = ()

    async def run_sandboxed(
        self,
        command: Sequence[str],
        access: Access,
        output: Sink,
        seconds: float,
        stdin: Path = Path(os.devnull),
        watchdog: Watchdog | None = None,
    ) -> ExitStatus:
        """Run the command in the sandbox. Raise `AttemptFailed` if that cannot be made."""
        launcher = replace(self, environment={**self.environment, **access.variables})
        try:
            async with self.sandbox.wrapped(command, access) as wrapped:
                return await launcher.run(
                    wrapped, access.directory, output, seconds, stdin, watchdog
                )
        except SandboxNotStarted:
            said = output.tail.strip().rpartition("\n")[2].removesuffix(".")
            if said.startswith("bwrap: execvp "):
                raise RunnerError(
                    f"cannot start {command[0]}: {said.rpartition(': ')[2]}. If it needs files"
                    " that the sandbox does not show, name them with --allow-read"
                ) from None
            raise AttemptFailed(f"The sandbox did not start: {said}.") from None

    async def run(
        self,
        command: Sequence[str],
        directory: Path,
        output: Sink,
        seconds: float,
        stdin: Path = Path(os.devnull),
        watchdog: Watchdog | None = None,
    ) -> ExitStatus:
        """Return, or be cancelled, only once the command and its children are gone."""
        loop, watchdog = asyncio.get_running_loop(), watchdog or Watchdog()
        with ExitStack() as stack:
            ours, theirs = map(stack.enter_context, socket.socketpair())
            printed, printing = map(stack.enter_context, _pipe())
            ours.setblocking(False)
            os.set_blocking(printed.fileno(), False)
            self.deadline.listeners.add(tell_guard := lambda: _send(ours, self.deadline.at))
            stack.callback(self.deadline.listeners.remove, tell_guard)
            inherited = [theirs.fileno(), *self.locks]
            # Input is a file, so a command that never reads it blocks nothing.
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-S", guard.__file__, ",".join(map(str, inherited))),
                *(str(self.deadline.at), *command),
                stdin=stack.enter_context(stdin.open("rb")),
                stdout=printing,
                stderr=printing,
                cwd=directory,
                env={**self.environment, "PWD": str(directory)},
                pass_fds=inherited,
                start_new_session=True,
            )
            theirs.close()

            def read() -> None:
                watchdog.reset()
                output.write(printed.read(65536) or b"")

            loop.add_reader(printed, read)
            stack.callback(loop.remove_reader, printed)
            ended = asyncio.create_task(process.wait())
            try:
                stopped = await watchdog.wait(ended, seconds)
            finally:
                with suppress(OSError):
                    ours.shutdown(socket.SHUT_WR)
                await asyncio.wait([ended])
                output.write(printed.read(1 << 20) or b"")
                output.flush()
                status = _read_guard_status(ours)
                if "code" not in status and "pid" in status:
                    guard.kill_group(int(status["pid"]), signal.SIGKILL)
        if "unstartable" in status:
            raise RunnerError(f"cannot start {command[0]}: {status['unstartable']}")
        return ExitStatus(int(status.get("code", ended.result())), stopped, "expired" in status)


def _pipe() -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return FileIO(reading, "r"), FileIO(writing, "w")


def _send(control: socket.socket, deadline: float) -> None:
    with suppress(OSError):
        control.send(f"{deadline}\n".encode())


def _read_guard_status(control: socket.socket) -> dict[str, str]:
    said = b""
    # A guard that left a deadline unread resets the socket, but what it said can still be read.
    for _ in range(2):
        with suppress(OSError):
            said += control.recv(65536)
    return dict(line.split(" ", 1) for line in said.decode().splitlines())
