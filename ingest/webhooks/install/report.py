"""Defines what the installer tells its user."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from model.webhooks.hook import Target

_MOST_LISTED = 20


class Mark(StrEnum):
    OK = "ok"
    PLAN = "plan"
    DONE = "done"
    NOTE = "note"
    BY_HAND = "HAND"
    FAILED = "FAIL"


@dataclass(frozen=True, slots=True)
class Line:
    mark: Mark
    text: str
    details: Sequence[str] = ()

    @property
    def needs_attention(self) -> bool:
        return self.mark in (Mark.BY_HAND, Mark.FAILED)


def listed(targets: Sequence[Target]) -> str:
    names = ", ".join(each.name for each in targets[:_MOST_LISTED])
    more = len(targets) - _MOST_LISTED
    return f"{names} and {more:,} more" if more > 0 else names
