"""Says which fields make the columns of each figure's table."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

Json = dict[str, Any]

# An empty cell would pass for a cost of nothing.
UNKNOWN = "unknown"

_COSTS = ("costUsd", "costPerMergedChangeUsd")
_TIMES = ("since", "until")
_EFFORT = ("units", "changedLines", "activeHours")


@dataclass(frozen=True, slots=True)
class Table:
    """Each path, such as `team.label`, is a column. `rows_in` finds the rows in the answer."""

    paths: Sequence[str]
    selection: str = ""
    rows_in: Callable[[Any], Sequence[Json]] = list

    @property
    def fields(self) -> str:
        nested = (path.replace(".", " { ") + " }" * path.count(".") for path in self.paths)
        return self.selection or " ".join(nested)

    def lines(self, answer: Any) -> Iterator[list[object]]:
        yield [_heading(path) for path in self.paths]
        for row in self.rows_in(answer):
            yield [_at(row, path) for path in self.paths]


def _heading(path: str) -> str:
    plain = path.removesuffix(".label").removeprefix("item.").replace(".", "_")
    return re.sub("(?=[A-Z])", "_", plain).lower()


def _at(row: Json, path: str) -> object:
    if path in _COSTS and row["unpricedRuns"]:
        return UNKNOWN
    value: Any = row
    for name in path.split("."):
        value = value and value.get(name)
    return datetime.fromisoformat(value) if value and path in _TIMES else value


def _durations(*names: str) -> list[str]:
    return [f"{name}.{part}" for name in names for part in ("count", "p50Hours", "p85Hours")]


def _coverage_rows(coverage: Json) -> list[Json]:
    return [
        {"by": "all", "items": coverage["total"], "attributed": coverage["attributed"]},
        *({"by": by, **row} for by in ("provider", "kind", "source") for row in coverage[by]),
        *({"by": "gap", "attributed": 0, **row} for row in coverage["gaps"]),
    ]


_FLOW = Table(
    (
        *("team.label", *_TIMES, "throughput", "cycleTime.p50Hours", "cycleTime.p85Hours"),
        *("workInProgress", "workInProgressAge.p50Hours", "workInProgressAge.p85Hours"),
        *_durations("firstReviewWait", "awaitingReview", "timeToMerge"),
        "partial",
    )
)
_AGENTS = Table(
    (
        *("agent", "team.label", "taken", "merged", "blocked", "reverted", "mergedChanges"),
        *("feedbackRounds", "runs", "unpricedRuns", "knownCostUsd", "costUsd"),
        *("costPerMergedChangeUsd", *_durations("cycleTime", "peopleCycleTime")),
    )
)

TABLES = {
    "investment": Table(("team.label", "theme", "repo", *_EFFORT)),
    "investmentCoverage": Table(
        (
            *(f"{part}.{x}" for part in ("total", "withTeam", "classified") for x in _EFFORT),
            *("unitsWithoutLines", "unitsWithoutHours", "partial"),
        ),
        rows_in=lambda coverage: [coverage],
    ),
    "suggestedThemeRules": Table(("label", "type", "project", "repo", *_EFFORT, "classifiedUnits")),
    "repoFlow": Table(("from", "to", "units", "sharedUnits")),
    "flowByTeam": _FLOW,
    "flowByWeek": _FLOW,
    "agentFigures": _AGENTS,
    "agentFiguresByTeam": _AGENTS,
    "teamFlow": Table(
        ("team.label", "throughput", "cycleTimeP50Hours", "cycleTimeP85Hours", "partial")
    ),
    "teamExchange": Table(("from.label", "to.label", "items", "partial")),
    "attributionCoverage": Table(
        ("by", "name", "items", "attributed"),
        """total attributed
        provider: byProvider { name: provider items: total attributed }
        kind: byKind { name: kind items: total attributed }
        source: bySource { name: source items } gaps { name: repo items }""",
        _coverage_rows,
    ),
    "attention": Table(("reason", "since", "item.key", "item.title", "item.url")),
}
