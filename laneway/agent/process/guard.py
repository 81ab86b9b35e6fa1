"""A small process between the runner and a command, which outlives neither.

Run as `guard.py CONTROL_FD,LOCK_FD… DEADLINE COMMAND…`. The runner writes later deadlines, one a
line. The command and all that it started are ended when it exits, when the last deadline passes
(a frozen runner) or when the socket closes (a stop, or a dead runner). The directory's locks are
inherited, so they are held until then. Only the standard library is imported: it starts quickly.
"""

import ctypes
import os
import select
import signal
import sys
import time

GRACE_SECONDS = 10.0
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def now() -> float:
    """Read a clock that all processes share, and that counts through sleep where it can."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def kill_group(leader: int, number: int) -> None:
    _send(-leader, number)


def _send(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _write_status(control: int, line: str) -> None:
    try:
        os.write(control, f"{line}\n".encode())
    except OSError:
        return


def _start(control: int, command: list[str]) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        _write_status(control, f"pid {os.getpid()}")
        os.execvp(command[0], command)
    except OSError as error:
        _write_status(control, f"unstartable {error.strerror}")
    finally:
        os._exit(127)


def _children() -> list[int]:
    """List the children, including orphans that left the process group: Linux hands them here."""
    found = []
    for name in os.listdir("/proc") if sys.platform == "linux" else ():  # noqa: PTH208
        try:
            with open(f"/proc/{int(name)}/stat", "rb") as stat:  # noqa: PTH123
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, ValueError, IndexError):
            continue
    return found


def _reap(command: int) -> int | None:
    """Collect every child that has ended, and return the command's exit code if it is one."""
    code = None
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == command:
                code = os.waitstatus_to_exitcode(ended[1])
    except ChildProcessError:
        pass
    return code


def _kill_descendants(command: int) -> None:
    kill_group(command, signal.SIGKILL)
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return
    while killed := [pid for pid in _children() if _send(pid, signal.SIGKILL)]:
        for pid in killed:
            os.waitpid(pid, 0)


def main(control: int, deadline: float, inherited: list[int], command: list[str]) -> None:
    for descriptor in (control, *inherited):
        os.set_inheritable(descriptor, False)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)

    pid, watched, stopping = _start(control, command), [signals, control], False
    while (code := _reap(pid)) is None:
        if now() >= deadline:
            _write_status(control, "expired 1")
            kill_group(pid, signal.SIGKILL)
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            break
        # Wait a second at most, since the wait itself does not count a machine's sleep.
        ready = select.select(watched, [], [], max(0, min(1, deadline - now())))[0]
        stop = signals in ready and bool(set(os.read(signals, 512)) - {signal.SIGCHLD})
        if control in ready:
            try:
                deadlines = os.read(control, 65536).split()
            except ConnectionError:
                deadlines = []
            if not deadlines:
                watched.remove(control)
                stop = True
            elif not stopping:
                deadline = float(deadlines[-1])
        if stop and not stopping:
            stopping, deadline = True, min(deadline, now() + GRACE_SECONDS)
            kill_group(pid, signal.SIGTERM)
    _kill_descendants(pid)
    _write_status(control, f"code {code}")


if __name__ == "__main__":
    _control, *_locks = map(int, sys.argv[1].split(","))
    main(_control, float(sys.argv[2]), _locks, sys.argv[3:])
