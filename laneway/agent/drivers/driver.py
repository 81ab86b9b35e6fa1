"""What Laneway must know of a coding agent's program in order to run it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from laneway.agent.drivers.stream import Event, EventStream
from laneway.agent.drivers.transcript import Transcript
from laneway.agent.drivers.variables import DriverVariables


@dataclass(frozen=True, slots=True, kw_only=True)
class Invocation:
    """This describes one start of the program. `flags` are the user's own."""

    flags: Sequence[str]
    is_sandboxed: bool
    writable: Sequence[Path]
    session_id: str | None
    budget: float | None


class Driver(Protocol):
    name: str
    title: str
    npm_package: str
    # The program logs its conversations in these files of its state folder. Only the pattern's
    # first folder is kept between runs.
    log_pattern: str
    # The lines of those logs that tell of usage hold one of these.
    usage_markers: Sequence[bytes]

    def variables(self, available: Mapping[str, str]) -> DriverVariables:
        """Choose from the runner's variables. Raise `RunnerError` if they hold no credential."""

    def configure(self, state: Path, variables: Mapping[str, str]) -> dict[str, str]:
        """Write the program's settings, and return the variables that lead it to `state`."""

    def arguments(self, invocation: Invocation) -> list[str]: ...

    def stream(self, transcript: Transcript, earlier: Sequence[Event]) -> EventStream:
        """`earlier` holds the usage records that the resumed session has logged so far."""


def flag_value(flags: Sequence[str], *names: str) -> str | None:
    """Return what follows the last of these flags, or None if the user gave none of them."""
    value = None
    for word, following in zip(flags, [*flags[1:], ""], strict=False):
        name, equals, attached = word.partition("=")
        if name in names:
            value = attached if equals else following
    return value
