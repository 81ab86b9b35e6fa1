"""Works out what a finished work unit took, and shares that among its repositories."""

from collections.abc import Sequence
from dataclasses import dataclass

from model.figures.facts import FigureFacts
from model.figures.times import StartSource, hours_open, start_of


@dataclass(frozen=True, slots=True)
class Effort:
    """`repo` is None for a unit with no merged pull request."""

    repo: str | None
    changed_lines: int
    active_hours: float


def efforts_of(head: FigureFacts, pulls: Sequence[FigureFacts]) -> list[Effort]:
    """Return a share for each repository, the largest first. Hours are shared as the lines are."""
    merged = [pull for pull in pulls if pull.completed_at]
    hours = _active_hours(head, merged)
    lines: dict[str, int] = {}
    for pull in merged:
        repo = pull.traits.repo.lower()
        lines[repo] = lines.get(repo, 0) + pull.changed_lines
    total = sum(lines.values())
    return [
        Effort(repo, count, hours * (count / total if total else 1 / len(lines)))
        for repo, count in sorted(lines.items(), key=lambda each: (-each[1], each[0]))
    ] or [Effort(None, 0, hours)]


def _active_hours(head: FigureFacts, merged: Sequence[FigureFacts]) -> float:
    """Time in the backlog is no effort, and a parent's time is already its children's."""
    if head.has_children:
        ends = [pull.completed_at for pull in merged if pull.completed_at]
        return hours_open(head, min(pull.created_at for pull in merged), max(ends)) if ends else 0.0
    started_at, source = start_of(head)
    if not started_at or not head.completed_at or source is StartSource.CREATION:
        return 0.0
    return hours_open(head, started_at, head.completed_at)
