"""The first process to need the cluster starts it, and the last to leave stops it."""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog

from laneway.cluster.server import Server
from model.errors import Refused

log = structlog.get_logger()


@contextmanager
def private_cluster(data_dir: Path, *, durable: bool = True) -> Iterator[str]:
    """Yield the running cluster's URL, or raise `Refused`."""
    data_dir = data_dir.resolve()
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        # Each user holds a shared lock on it, which the kernel frees even after `kill -9`.
        users = (data_dir / "users.lock").open("w")
    except OSError as error:
        raise Refused(f"cannot use the data directory {data_dir}: {error.strerror}") from None
    server, leaving = Server(data_dir), threading.Event()

    def ensure_running() -> None:
        with _control_lock(data_dir):
            if not leaving.is_set() and not server.running():
                server.start(durable=durable)

    def restart_when_down() -> None:
        while not leaving.wait(1):
            try:
                ensure_running()
            except (Refused, OSError) as error:
                log.error("the private PostgreSQL is down", error=str(error))

    with users:
        fcntl.flock(users, fcntl.LOCK_SH)
        ensure_running()
        threading.Thread(target=restart_when_down, daemon=True).start()
        try:
            yield server.url
        finally:
            leaving.set()
            with _control_lock(data_dir):
                try:
                    fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    fcntl.flock(users, fcntl.LOCK_UN)
                else:
                    server.stop()


@contextmanager
def _control_lock(data_dir: Path) -> Iterator[None]:
    with (data_dir / "control.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
