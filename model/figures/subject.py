"""Says which work a figure is about."""

from dataclasses import dataclass
from uuid import UUID

from model.figures.periods import Period


@dataclass(frozen=True, slots=True)
class Subject:
    """With neither `team` nor `no_team`, it is all the work of the period."""

    period: Period
    team: UUID | None = None
    no_team: bool = False
