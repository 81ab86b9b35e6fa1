"""Runs a command under the guard, and keeps the end of what it prints."""

import asyncio
import math
import os
import re
import signal
import socket
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from io import FileIO
from pathlib import Path

from laneway.agent.errors import AttemptFailed, RunnerError
from laneway.agent.process import guard
from laneway.agent.process.masking import Mask
from laneway.agent.sandbox.access import Access, NotStarted, Sandbox

TAIL_BYTES = 8000
LARGEST_LOG = 20_000_000
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]")


class Output:
    """Bounded in memory and on disk, however much is printed."""

    def __init__(self, mask: Mask | None = None) -> None:
        self.log: Path | None = None
        self._mask = mask or Mask()
        self._held = self._tail = b""
        self._size = 0

    def write(self, chunk: bytes) -> None:
        """Holds back what may be the start of a masked value, until `flush` or the next chunk."""
        chunk = self._held + chunk
        whole = self._mask.unfinished(chunk)
        self._held = chunk[whole:]
        self._keep(chunk[:whole])

    def flush(self) -> None:
        held, self._held = self._held, b""
        self._keep(held)

    def _keep(self, printed: bytes) -> None:
        chunk = self._mask.data(printed)
        self._tail = (self._tail + chunk)[-TAIL_BYTES:]
        if self.log and self._size < LARGEST_LOG:
            self._size += len(chunk)
            # A full disk costs the log, not the run. The command can write where the log is.
            with suppress(OSError), open(self.log, "ab", opener=open_plainly) as log:
                log.write(chunk)

    @property
    def tail(self) -> str:
        # Taking colours out can join the parts of a value.
        return self._mask.text(_TERMINAL_CODES.sub("", self._tail.decode(errors="replace")))


def open_plainly(path: str, flags: int) -> int:
    """An opener that follows no symbolic link and waits for no pipe."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666)


class Deadline:
    """When the guards that follow it kill their commands, on the clock of `guard.now`."""

    def __init__(self, at: float = math.inf) -> None:
        self.at = at
        self._followers: set[Callable[[], None]] = set()

    def move(self, at: float) -> None:
        self.at = at
        for follower in self._followers:
            follower()

    @contextmanager
    def followed(self, follower: Callable[[], None]) -> Iterator[None]:
        self._followers.add(follower)
        try:
            yield
        finally:
            self._followers.remove(follower)


@dataclass(frozen=True, slots=True)
class Exit:
    code: int
    timed_out: bool = False
    # The deadline passed, so the guard killed it.
    expired: bool = False

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out

    def __str__(self) -> str:
        if self.timed_out:
            return "ran past its time limit"
        if self.code < 0:
            return f"was ended by signal {-self.code} ({signal.strsignal(-self.code)})"
        return f"exited with status {self.code}"


@dataclass(frozen=True, slots=True)
class Launcher:
    """What every process of one attempt shares. The sandbox passes on less of `environment`."""

    environment: Mapping[str, str]
    deadline: Deadline
    sandbox: Sandbox
    mask: Mask
    locks: Sequence[int] = ()

    async def confined(
        self,
        command: Sequence[str],
        access: Access,
        output: Output,
        seconds: float,
        stdin: Path = Path(os.devnull),
    ) -> Exit:
        """Like `run`, in the sandbox. Raises `AttemptFailed` if that cannot be made."""
        launcher = replace(self, environment={**self.environment, **access.variables})
        try:
            async with self.sandbox.wrapped(command, access) as wrapped:
                return await launcher.run(wrapped, access.directory, output, seconds, stdin)
        except NotStarted:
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
        output: Output,
        seconds: float,
        stdin: Path = Path(os.devnull),
    ) -> Exit:
        """Returns, or is cancelled, only once the command and its children are gone."""
        loop = asyncio.get_running_loop()
        with ExitStack() as stack:
            ours, theirs = map(stack.enter_context, socket.socketpair())
            printed, printing = map(stack.enter_context, _pipe())
            ours.setblocking(False)
            os.set_blocking(printed.fileno(), False)
            stack.enter_context(self.deadline.followed(lambda: _send(ours, self.deadline.at)))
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
            loop.add_reader(printed, lambda: output.write(printed.read(65536) or b""))
            stack.callback(loop.remove_reader, printed)
            ended = asyncio.create_task(process.wait())
            try:
                timed_out = not (await asyncio.wait([ended], timeout=seconds))[0]
            finally:
                with suppress(OSError):
                    ours.shutdown(socket.SHUT_WR)
                await asyncio.wait([ended])
                output.write(printed.read(1 << 20) or b"")
                output.flush()
                report = _report(ours)
                if "code" not in report and "pid" in report:
                    guard.kill_group(int(report["pid"]), signal.SIGKILL)
        if "unstartable" in report:
            raise RunnerError(f"cannot start {command[0]}: {report['unstartable']}")
        return Exit(int(report.get("code", ended.result())), timed_out, "expired" in report)


def _pipe() -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return FileIO(reading, "r"), FileIO(writing, "w")


def _send(control: socket.socket, deadline: float) -> None:
    with suppress(OSError):
        control.send(f"{deadline}\n".encode())


def _report(control: socket.socket) -> dict[str, str]:
    said = b""
    # A guard that left a deadline unread resets the socket, but what it said can still be read.
    for _ in range(2):
        with suppress(OSError):
            said += control.recv(65536)
    return dict(line.split(" ", 1) for line in said.decode().splitlines())
