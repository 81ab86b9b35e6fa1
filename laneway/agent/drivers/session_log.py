"""Follows the logs that a program keeps of its sessions, for the usage that it does not print."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from laneway.agent.drivers.stream import MAX_EVENT_BYTES, Event, parse_event
from laneway.agent.workspace.files import open_no_follow

MAX_LOG_BYTES = 200_000_000


class SessionLog:
    def __init__(self, state: Path, pattern: str, markers: Sequence[bytes]) -> None:
        self._state, self._pattern, self._markers = state, pattern, markers
        self._offsets: dict[Path, int] = {}

    def read(self) -> list[tuple[Path, Event]]:
        """Return the records that hold a marker and are new since the last call, by file."""
        records: list[tuple[Path, Event]] = []
        with suppress(OSError):
            for path in sorted(self._state.glob(self._pattern)):
                with suppress(OSError):
                    records.extend((path, record) for record in self._new_records(path))
        return records

    def _new_records(self, path: Path) -> Iterator[Event]:
        with open(path, "rb", opener=open_no_follow) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return
            file.seek(self._offsets.get(path, 0))
            while file.tell() < MAX_LOG_BYTES:
                line = file.readline(MAX_EVENT_BYTES)
                if len(line) < MAX_EVENT_BYTES and not line.endswith(b"\n"):
                    # The program has not finished writing this line.
                    return
                self._offsets[path] = file.tell()
                if any(each in line for each in self._markers) and (record := parse_event(line)):
                    yield record
