"""Names the spans of time that flow is measured in, and sums up many of one kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import quantiles


class Span(Enum):
    # These three have ended: in an issue's completion, in a merge, and in a first review.
    CYCLE = auto()
    MERGE = auto()
    FIRST_REVIEW = auto()
    # These two still go on.
    IN_PROGRESS = auto()
    AWAITING_REVIEW = auto()


@dataclass(frozen=True, slots=True)
class Durations:
    """Percentiles are interpolated, as by a spreadsheet's PERCENTILE."""

    count: int = 0
    p50_hours: float | None = None
    p85_hours: float | None = None

    @classmethod
    def of(cls, hours: Sequence[float]) -> "Durations":
        if len(hours) < 2:
            return cls(len(hours), *hours, *hours)
        twentieths = quantiles(hours, n=20, method="inclusive")
        return cls(len(hours), twentieths[9], twentieths[16])
