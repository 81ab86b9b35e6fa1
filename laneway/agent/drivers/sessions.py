"""Keeps each ticket's conversation between its runs, in a folder of its own."""

import json
import os
import re
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from laneway.agent.drivers.session_log import MAX_LOG_BYTES
from laneway.agent.process.masking import Mask
from laneway.agent.workspace.files import remove_tree
from laneway.agent.workspace.layout import Workspace

KEPT_SECONDS = 30 * 24 * 3600
_CHUNK_BYTES = 1 << 20
# The id comes from the command, and goes on a command line.
_SESSION_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class TicketSession:
    """The command writes `state`. It cannot see the record beside it, which names the session."""

    def __init__(self, workspace: Workspace, slug: str, owner: Mapping[str, str]) -> None:
        self._folder = workspace.internal / "sessions" / slug
        self._record = self._folder / "session.json"
        # A session is resumed only while all of this is as it was.
        self._owner = dict(owner)
        self.state = self._folder / "state"
        self.id: str | None = None

    def open(self) -> None:
        """Find the session to resume. With none, the state starts empty."""
        with suppress(OSError, ValueError):
            match json.loads(self._record.read_bytes()):
                case {"id": str(saved), "owner": owner} if owner == self._owner:
                    self.id = saved
        if not self.id:
            remove_tree(self._folder)
        self.state.mkdir(parents=True, exist_ok=True)
        self._folder.chmod(0o700)
        os.utime(self._folder)

    def save(self, session_id: str) -> None:
        if session_id != self.id and _SESSION_ID.fullmatch(session_id):
            self.id = session_id
            # A full disk costs the next run its history, and must not end this one.
            with suppress(OSError):
                self._record.write_text(json.dumps({"id": session_id, "owner": self._owner}))

    def forget(self) -> None:
        self.id = None
        self._record.unlink(missing_ok=True)

    def scrub(self, kept: str, mask: Mask) -> None:
        """Leave only the folder `kept`, with its secrets masked. No command may be running.

        The rest holds copies of the environment, and settings or hooks that a run could plant.
        """
        try:
            folders = [self.state]
            while folders:
                for path in list((folder := folders.pop()).iterdir()):
                    found = path.lstat()
                    is_kept = folder != self.state or path.name == kept
                    if stat.S_ISDIR(found.st_mode) and is_kept:
                        folders.append(path)
                    elif stat.S_ISDIR(found.st_mode):
                        remove_tree(path)
                    elif is_kept and stat.S_ISREG(found.st_mode) and found.st_size < MAX_LOG_BYTES:
                        _mask_file(path, mask)
                    else:
                        path.unlink()
        except OSError:
            remove_tree(self.state)
            self.state.mkdir(parents=True, exist_ok=True)


def _mask_file(path: Path, mask: Mask) -> None:
    with path.open("rb") as original, NamedTemporaryFile(dir=path.parent, delete=False) as masked:
        held = b""
        while chunk := original.read(_CHUNK_BYTES):
            whole = mask.partial_match_start(chunk := held + chunk)
            masked.write(mask.data(chunk[:whole]))
            held = chunk[whole:]
        masked.write(mask.data(held))
    Path(masked.name).replace(path)


def remove_old_sessions(workspace: Workspace) -> None:
    for folder in (workspace.internal / "sessions").glob("*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                remove_tree(folder)
