"""Splits what a program prints into JSON events and the plain lines between them."""

from collections.abc import Callable

from laneway.agent.drivers.stream import MAX_EVENT_BYTES, Event, parse_event
from laneway.agent.drivers.transcript import Transcript
from laneway.agent.process.output import Output

_EVENT_START = b'{"'


class EventReader:
    """Plain lines, such as those of standard error, go to `output` as they are."""

    def __init__(
        self, output: Output, transcript: Transcript, on_event: Callable[[Event], None]
    ) -> None:
        self._output, self._transcript, self._on_event = output, transcript, on_event
        self._line = bytearray()
        self._is_plain = self._is_too_long = False

    def write(self, chunk: bytes) -> None:
        *whole, rest = chunk.split(b"\n")
        for line in whole:
            self._add(line + b"\n")
            self._end_line()
        self._add(rest)

    def flush(self) -> None:
        if self._is_plain:
            self._output.write(b"\n")
        self._end_line()
        self._output.flush()

    @property
    def tail(self) -> str:
        return self._output.tail

    def _add(self, part: bytes) -> None:
        if self._is_too_long:
            return
        self._line += part
        if self._is_plain or not _EVENT_START.startswith(self._line[: len(_EVENT_START)]):
            self._is_plain = True
            self._output.write(bytes(self._line))
            self._line.clear()
        elif len(self._line) > MAX_EVENT_BYTES:
            self._is_too_long = True
            self._line.clear()

    def _end_line(self) -> None:
        line, was_too_long = self._line, self._is_too_long
        self._line, self._is_plain, self._is_too_long = bytearray(), False, False
        if was_too_long:
            self._transcript.note("An event was too long to show.")
        elif not line:
            return
        elif (event := parse_event(line)) is None:
            # It may break off inside a secret, or hold one in an escape that the mask lacks.
            self._transcript.note("An event could not be read.")
        elif "type" in event:
            self._on_event(event)
        else:
            self._output.write(bytes(line))
