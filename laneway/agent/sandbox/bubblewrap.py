"""Finds bubblewrap, and writes the plan from which the supervisor starts one command."""

import asyncio
import json
import os
import platform
import shutil
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import laneway
from laneway import conda
from laneway.agent.errors import RunnerError
from laneway.agent.sandbox import mounts, network, seccomp, supervisor
from laneway.agent.sandbox.access import Access, SandboxNotStarted
from laneway.agent.sandbox.hosts import NetworkPolicy
from laneway.agent.sandbox.programs import Installation
from laneway.agent.sandbox.system_paths import NOT_PROGRAMS, system_paths
from laneway.agent.workspace.layout import Workspace

NO_SANDBOX_HINT = (
    "Or give --no-sandbox, which lets whoever writes a ticket do all that the runner's user can"
)
# Inside, root is an ordinary user, since many tools refuse to work as root.
ORDINARY_ID = 1000
_SUPERVISOR = (
    *(sys.executable, "-I", "-S", "-c"),
    "import os, sys; sys.path.append(sys.argv[1]);"
    f" from {supervisor.__name__} import main; os._exit(main(sys.argv[2]))",
    str(Path(laneway.__file__).parent.parent),
)
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session"),
    *("--die-with-parent", "--hostname", network.HOSTNAME),
)


def find_bubblewrap() -> Path:
    """Return this machine's `bwrap`, or install conda-forge's."""
    if sys.platform != "linux" or platform.machine() not in seccomp.PROCESSORS:
        raise RunnerError(
            f"cannot confine the command on {platform.system()} {platform.machine()}. Start the"
            f" runner on Linux for x86-64 or ARM64; a virtual machine will do. {NO_SANDBOX_HINT}"
        )
    if found := shutil.which("bwrap"):
        return Path(found).absolute()
    prefix = conda.cache() / "bubblewrap"
    if not (program := prefix / "bin" / "bwrap").exists():
        print(f"No bubblewrap here: installing conda-forge's in {prefix}", file=sys.stderr)
        try:
            conda.install("bubblewrap", prefix)
        except Exception as error:
            raise RunnerError(
                f"cannot install bubblewrap, which confines the command ({error}). Install this"
                f" system's package bubblewrap. {NO_SANDBOX_HINT}"
            ) from None
    return program


@dataclass(frozen=True, slots=True, kw_only=True)
class Bubblewrap:
    program: Path
    workspace: Workspace
    policy: NetworkPolicy
    # The command gets these of the runner's variables.
    inherited: Mapping[str, str]
    # The private home stands at the path of the runner's, where `~` in a flag or a script points.
    home: Path
    readable: Sequence[Path]
    writable: Sequence[Path]
    hidden: Sequence[Path]
    git_config: str

    @asynccontextmanager
    async def wrapped(self, command: Sequence[str], access: Access) -> AsyncIterator[list[str]]:
        async with self.workspace.temporary() as folder:
            await asyncio.to_thread(self._plan, command, access, folder)
            yield [*_SUPERVISOR, str(folder)]
            if (folder / supervisor.NOT_STARTED).exists():
                raise SandboxNotStarted

    def is_untrusted(self, path: Path) -> bool:
        """Say whether a command could have made or changed what stands at `path`."""
        return self.workspace.is_in_project(path) or any(
            each.resolve() in path.parents for each in self.writable
        )

    def _plan(self, command: Sequence[str], access: Access, folder: Path) -> None:
        user, group = os.geteuid() or ORDINARY_ID, os.getegid() or ORDINARY_ID
        routes = network.routes(self.policy.allowed)
        settings = {
            "passwd": f"agent:x:{user}:{group}::{self.home}:/bin/sh\n",
            "group": f"agent:x:{group}:\n",
            "hosts": network.hosts_file(routes),
            "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
            "gitconfig": self.git_config,
        }
        private = {Path("/tmp"): folder / "tmp", self.home.resolve(): folder / "home"}
        for source in private.values():
            source.mkdir()
        for name, text in settings.items():
            private[Path("/etc", name)] = folder / name
            (folder / name).write_text(text, errors="surrogateescape")
        layout = mounts.Layout(
            readable=[*system_paths(), *self._needed(command), *self.readable, *access.readable],
            writable=[*self.writable, *access.writable],
            hidden=[self.workspace.root, *self.hidden, *(Path("/", each) for each in NOT_PROGRAMS)],
            private=private,
        )
        # Root owns the files of /proc, whose modes hold for the whole machine.
        for_root = ("--remount-ro", "/proc") if os.geteuid() == 0 else ()
        identity = {"HOME": str(self.home.resolve()), "USER": "agent", "LOGNAME": "agent"}
        plan = {
            "arguments": [
                *(str(self.program), *_ISOLATION, "--uid", str(user), "--gid", str(group)),
                *(*mounts.arguments(layout), *for_root),
                *("--chdir", str(access.directory), "--", *command),
            ],
            # Only their names are written down, since some hold secrets.
            "inherited": list(self.inherited),
            "variables": {**identity, "TMPDIR": "/tmp", **network.PROXY_VARIABLES}
            | dict(access.variables),
            "routes": routes,
            "server": self.policy.server,
            "allowed": self.policy.allowed,
        }
        (folder / supervisor.PLAN).write_text(json.dumps(plan))
        (folder / supervisor.FILTER).write_bytes(seccomp.compiled(platform.machine()))

    def _needed(self, command: Sequence[str]) -> list[Path]:
        search_path = self.inherited.get("PATH", os.defpath)
        installation = Installation(search_path, self.home.resolve(), self.is_untrusted)
        installation.add_command(command)
        for program in ("git", *map(str, self.readable)):
            installation.add_program(program)
        return list(installation.paths)
