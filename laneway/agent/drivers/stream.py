"""What is known of one start of a program, from the events that it has printed so far."""

import json
from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import Any

from laneway.agent.command.tokens import Tokens
from laneway.agent.drivers.transcript import Transcript

Event = dict[str, Any]

# A longer line is dropped, so that the runner's memory stays bounded.
MAX_EVENT_BYTES = 4_000_000


def parse_event(line: bytes | bytearray) -> Event | None:
    try:
        event = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None


class Failure(Enum):
    REFUSED = auto()
    CONTEXT_OVERFLOW = auto()
    OTHER = auto()


class EventStream(ABC):
    """The agent can forge any event, so each is matched by its shape and the rest are ignored."""

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.session_id: str | None = None
        self.has_answer = False
        self.final_message = ""
        # The last turn ended in one of these two ways, unless it is still under way.
        self.is_complete = False
        self.failure: Failure | None = None
        self.error = ""
        # These leave out what a resumed session had used before. None is unknown.
        self.tokens: Tokens | None = None
        self.cost: float | None = None

    @abstractmethod
    def on_event(self, event: Event) -> None:
        """Take an event that the program has printed."""

    @abstractmethod
    def on_record(self, record: Event) -> None:
        """Take a usage record that the program has added to its session's log."""

    def complete(self) -> None:
        self.is_complete, self.failure, self.error = True, None, ""

    def fail(self, failure: Failure, error: str) -> None:
        self.is_complete, self.failure, self.error = False, failure, error
