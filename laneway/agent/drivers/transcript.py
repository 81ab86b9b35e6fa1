"""Writes what an agent says and does as short lines of plain text."""

from pathlib import Path

from laneway.agent.process.masking import Mask
from laneway.agent.process.output import Output, without_terminal_codes

LINE_LENGTH = 200
MESSAGE_LINE_LENGTH = 600


class Transcript:
    def __init__(self, output: Output, mask: Mask, directory: Path) -> None:
        self._output, self._mask, self._directory = output, mask, directory

    def message(self, text: str) -> None:
        self._write("", text, lines=12, length=MESSAGE_LINE_LENGTH)

    def command(self, text: str) -> None:
        self._write("$ ", text, lines=3)

    def action(self, verb: str, subject: str) -> None:
        """Show the use of a tool, such as an edit of a file."""
        self._write("> ", f"{verb} {subject.removeprefix(f'{self._directory}/')}", lines=1)

    def result(self, text: str) -> None:
        self._write("    ", text, lines=4)

    def error(self, text: str) -> None:
        self._write("! ", text, lines=4, length=MESSAGE_LINE_LENGTH)

    def note(self, text: str) -> None:
        self._write("-- ", text, lines=1)

    def shortened(self, text: str, length: int) -> str:
        return _cut(self._masked(text).strip(), length)

    def _masked(self, text: str) -> str:
        """This comes before any cut, since half of a secret would no longer be recognised."""
        return self._mask.text(without_terminal_codes(self._mask.text(text)))

    def _write(self, prefix: str, text: str, lines: int, length: int = LINE_LENGTH) -> None:
        every = [line.rstrip() for line in self._masked(text).split("\n") if line.strip()]
        shown = [_cut(line, length) for line in every[:lines]]
        if len(every) > lines:
            shown[-1] += f" (+{len(every) - lines} lines)"
        for number, line in enumerate(shown):
            self._output.write(f"{' ' * len(prefix) if number else prefix}{line}\n".encode())


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
