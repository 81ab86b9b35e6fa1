"""Creates, starts and stops one data directory's PostgreSQL server."""

import os
import pwd
import shutil
import socket
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from laneway.cluster.binaries import binaries
from model.errors import Refused

USER = "laneway"
DATABASE = "postgres"
START_SECONDS = 120
_SOCKET = ".s.PGSQL.5432"
_LONGEST_SOCKET_PATH = 103
_NO_SUCH_PID = 2**31 - 1
# Search needs a locale that knows the case of letters beyond ASCII.
_UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


class Server:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._data = data_dir / "postgres"
        self._log = self._data / "server.log"
        self._owner = _unprivileged(self._data) if os.geteuid() == 0 else None

    @cached_property
    def programs(self) -> Path:
        version = self._data / "PG_VERSION"
        return binaries(int(version.read_text()) if version.exists() else None)

    @property
    def url(self) -> str:
        return f"postgresql://{USER}@/{DATABASE}?host={quote(str(self._sockets()))}"

    def running(self) -> bool:
        if not self._data.exists():
            return False
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self._sockets() / _SOCKET)) == 0

    def start(self, *, durable: bool) -> None:
        if not self._data.exists():
            self._create()
        settings = {
            "listen_addresses": "",
            "unix_socket_directories": f'"{self._sockets()}"',
            "unix_socket_permissions": "0700",
            "max_connections": "200",
            "shared_buffers": "256MB",
            "max_wal_size": "2GB",
            "random_page_cost": "1.1",
            "fsync": "on" if durable else "off",
            # Statements hold people's text.
            "log_min_error_statement": "panic",
            "log_checkpoints": "off",
        }
        quoted = {name: value.replace("'", "''") for name, value in settings.items()}
        lines = "".join(f"{name} = '{value}'\n" for name, value in quoted.items())
        (self._data / "laneway.conf").write_text(lines)
        self._chown(self._data / "laneway.conf")
        deadline = time.monotonic() + 10
        # The backends of a killed server take a moment to notice, and hold its memory until then.
        while True:
            self._forget_dead_server()
            if not self._control("start", "--log", str(self._log)).returncode:
                return
            if time.monotonic() > deadline:
                said = (
                    self._log.read_text(errors="replace").splitlines() if self._log.exists() else []
                )
                raise Refused(f"PostgreSQL did not start in {self._data}: {' '.join(said[-3:])}")
            time.sleep(0.5)

    def stop(self) -> None:
        self._control("stop", "--mode", "fast")

    def _create(self) -> None:
        """Create the cluster under another name first, so that a kill leaves no half-made one."""
        fresh = self._data.with_suffix(".new")
        shutil.rmtree(fresh, ignore_errors=True)
        fresh.mkdir(mode=0o700)
        self._chown(fresh)
        if self._owner and self._run("test", "-w", str(fresh)).returncode:
            fresh.rmdir()
            raise Refused(
                f"PostgreSQL does not run as root, and the user {self._owner.pw_name} cannot reach"
                f" {self._data_dir}; choose a --data-dir outside private folders, such as"
                " /var/lib/laneway"
            )
        made = self._run(
            str(self.programs / "initdb"),
            *("--pgdata", str(fresh), "--username", USER, "--auth", "trust", "--no-sync"),
            *("--encoding", "UTF8", "--lc-collate", "C", "--lc-ctype", _UTF8_LOCALE),
        )
        if made.returncode:
            raise Refused(f"cannot create a database in {self._data_dir}: {made.stderr.strip()}")
        with (fresh / "postgresql.conf").open("a") as conf:
            conf.write("include 'laneway.conf'\n")
        fresh.rename(self._data)

    def _sockets(self) -> Path:
        """Return the data directory, or a private one in /tmp if it is too long for a socket."""
        if len(os.fsencode(self._data / _SOCKET)) <= _LONGEST_SOCKET_PATH:
            return self._data
        data = self._data.stat()
        short = Path(f"/tmp/laneway-{data.st_uid}-{data.st_dev}-{data.st_ino}")
        if not short.exists():
            short.mkdir(mode=0o700)
            self._chown(short)
        if short.lstat().st_uid != data.st_uid:
            raise Refused(f"{short} belongs to another user; remove it, or shorten --data-dir")
        return short

    def _forget_dead_server(self) -> None:
        """Clear a stale pid: PostgreSQL takes a zombie, or any process with it, for a server."""
        pid_file = self._data / "postmaster.pid"
        if not pid_file.exists() or self.running():
            return
        pid, _, rest = pid_file.read_text().partition("\n")
        try:
            alive = Path(f"/proc/{pid}/cwd").samefile(self._data)
        except OSError:
            alive = not Path("/proc/self").exists()
        if not alive:
            # The other lines let it check that none of the old backends is left.
            pid_file.write_text(f"{_NO_SUCH_PID}\n{rest}")
            (self._sockets() / f"{_SOCKET}.lock").unlink(missing_ok=True)

    def _control(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        options = ("--pgdata", str(self._data), "--wait", "--timeout", str(START_SECONDS))
        return self._run(str(self.programs / "pg_ctl"), *arguments, *options)

    def _run(self, *command: str) -> subprocess.CompletedProcess[str]:
        """Run a command with none of Laneway's environment, which holds its secrets."""
        owner = self._owner
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd="/",
            env={"PATH": os.defpath, "LC_ALL": "C"},
            start_new_session=True,
            user=owner.pw_uid if owner else None,
            group=owner.pw_gid if owner else None,
            extra_groups=[] if owner else None,
        )

    def _chown(self, path: Path) -> None:
        if self._owner:
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid)


def _unprivileged(data: Path) -> pwd.struct_passwd:
    if data.exists():
        return pwd.getpwuid(data.stat().st_uid)
    users = {user.pw_name: user for user in pwd.getpwall()}
    return users.get("laneway") or users.get("postgres") or users["nobody"]
