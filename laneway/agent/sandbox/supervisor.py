"""The process that starts bubblewrap, serves the command's connections and passes on its stop.

Its argument is a folder that holds `plan.json` and `seccomp`. It leaves the file `not-started`
there if the command never ran. It is the guard's child, and the sandbox dies with it.
"""

import _thread
import fcntl
import json
import os
import signal
import socket
import sys
from typing import Any

from laneway.agent.sandbox import namespaces

PLAN, FILTER, NOT_STARTED = "plan.json", "seccomp", "not-started"
MAX_CONNECTIONS = 256
_RESTORED = (signal.SIGPIPE, signal.SIGXFSZ)


def main(folder: str) -> int:
    os.chdir(folder)
    # The lock says that the folder is in use, even after the runner has been killed.
    fcntl.flock(os.open(".", os.O_RDONLY), fcntl.LOCK_SH)
    with open(PLAN, "rb") as file:  # noqa: PTH123
        plan = json.load(file)
    try:
        code = _run(plan)
    except OSError as error:
        print(error, file=sys.stderr)
        code = None
    if code is None:
        os.close(os.open(NOT_STARTED, os.O_CREAT))
    return 1 if code is None else code


def _run(plan: dict[str, Any]) -> int | None:
    if os.geteuid() == 0:
        namespaces.protect_devices()
    (status, reporting), (blocked, unblock) = os.pipe(), os.pipe()
    descriptors = {
        "--json-status-fd": reporting,
        "--block-fd": blocked,
        # The sandbox keeps this end open too, so that this process's death does not unblock it.
        "--sync-fd": unblock,
        "--seccomp": os.open(FILTER, os.O_RDONLY),
    }
    for descriptor in descriptors.values():
        os.set_inheritable(descriptor, True)
    program, *arguments = plan["arguments"]
    pid = _spawn(
        [program, *(str(word) for pair in descriptors.items() for word in pair), *arguments],
        {name: os.environ[name] for name in os.environ.keys() & plan["inherited"]}
        | plan["variables"],
    )
    os.close(reporting)
    with os.fdopen(status, "rb") as reports:
        if not (first := reports.readline()):
            return None
        leader = json.loads(first)["child-pid"]
        _open_network(leader, plan)
        signal.signal(signal.SIGTERM, lambda *_: _stop(leader))
        os.write(unblock, b".")
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        # Bubblewrap reports an exit code only for a command that it did start.
        if code == 1 and b"exit-code" not in reports.read():
            return None
    return code if code >= 0 else 128 - code


def _spawn(command: list[str], environment: dict[str, str]) -> int:
    """`posix_spawn` cannot start a session in a Python that was built for old systems."""
    if pid := os.fork():
        return pid
    try:
        # Bubblewrap would die of the guard's SIGTERM, and leave the command no time to tidy up.
        os.setsid()
        for number in _RESTORED:
            signal.signal(number, signal.SIG_DFL)
        os.execve(command[0], command, environment)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os._exit(1)


def _stop(leader: int) -> None:
    try:
        os.killpg(leader, signal.SIGTERM)
    except ProcessLookupError:
        os._exit(128 + signal.SIGTERM)


def _open_network(leader: int, plan: dict[str, Any]) -> None:
    if not (routes := plan["routes"]):
        return
    listeners = namespaces.listen_in(leader, [(address, port) for address, port, _ in routes])
    for listener, (_, _, target) in zip(listeners, routes, strict=True):
        _thread.start_new_thread(_accept, (listener, target, plan))


def _accept(listener: socket.socket, target: list[Any] | None, plan: dict[str, Any]) -> None:
    client = listener.accept()[0]
    # These take longer to import than the sandbox takes to start, so they wait for a first use.
    import threading

    from laneway.agent.sandbox import proxy
    from laneway.agent.sandbox.hosts import Host, NetworkPolicy

    policy = NetworkPolicy(Host(*plan["server"]), [Host(*each) for each in plan["allowed"]])
    slots = threading.Semaphore(MAX_CONNECTIONS)

    def serve(connection: socket.socket) -> None:
        try:
            proxy.serve(connection, policy, Host(*target) if target else None)
        finally:
            slots.release()

    while slots.acquire():
        threading.Thread(target=serve, args=(client,), daemon=True).start()
        client = listener.accept()[0]
