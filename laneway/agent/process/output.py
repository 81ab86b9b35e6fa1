"""Keeps the end of what a command prints, and its log, with secrets masked."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from laneway.agent.client.api import Usage
from laneway.agent.process.masking import Mask
from laneway.agent.workspace.files import open_no_follow

TAIL_BYTES = 8000
MAX_LOG_BYTES = 20_000_000
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]")


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODES.sub("", text)


class Sink(Protocol):
    """It takes what a command prints, in chunks that end anywhere."""

    def write(self, chunk: bytes) -> None: ...

    def flush(self) -> None: ...

    @property
    def tail(self) -> str: ...


class Output:
    """It is bounded in memory and on disk, however much is printed."""

    def __init__(self, mask: Mask | None = None) -> None:
        self.log: Path | None = None
        # This is what the run has used so far. Each heartbeat and the report carry it.
        self.usage: Usage | None = None
        self._mask = mask or Mask()
        self._held = self._tail = b""
        self._size = 0

    def write(self, chunk: bytes) -> None:
        """Hold back what may be the start of a masked value, until `flush` or the next chunk."""
        chunk = self._held + chunk
        whole = self._mask.partial_match_start(chunk)
        self._held = chunk[whole:]
        self._keep(chunk[:whole])

    def flush(self) -> None:
        held, self._held = self._held, b""
        self._keep(held)

    def _keep(self, printed: bytes) -> None:
        chunk = self._mask.data(printed)
        self._tail = (self._tail + chunk)[-TAIL_BYTES:]
        if self.log and self._size < MAX_LOG_BYTES:
            self._size += len(chunk)
            # A full disk costs the log, not the run. The command can write where the log is.
            with suppress(OSError), open(self.log, "ab", opener=open_no_follow) as log:
                log.write(chunk)

    @property
    def tail(self) -> str:
        # Taking colours out can join the parts of a value.
        return self._mask.text(without_terminal_codes(self._tail.decode(errors="replace")))
