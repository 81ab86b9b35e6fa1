"""Decides which of the states that can be awaited an item is in, and whether more can come."""

from collections.abc import Collection
from typing import Any, Literal, get_args

from api.mcp.items import lane_of
from api.mcp.write_reports import NO_WRITE, report_of
from model.board.card import ArchiveReason
from model.outbox.entry import WriteBackStatus

IssueGoal = Literal[
    "BACKLOG", "TODO", "QUEUED", "BLOCKED", "IN_PROGRESS", "IN_REVIEW", "DONE", "CLOSED", "WRITTEN"
]
PullGoal = Literal[
    "IN_PROGRESS",
    "IN_REVIEW",
    "READY",
    "MERGED",
    "CLOSED",
    "APPROVED",
    "CHANGES_REQUESTED",
    "CHECKS_PASSED",
    "CHECKS_FAILED",
]
Goal = Literal[IssueGoal, PullGoal]
GOALS = {"Issue": get_args(IssueGoal), "PullRequest": get_args(PullGoal)}

_CHECKS = {"SUCCESS": "CHECKS_PASSED", "FAILURE": "CHECKS_FAILED"}
_FAILED = (WriteBackStatus.REFUSED, WriteBackStatus.DROPPED, WriteBackStatus.DEAD_LETTER)
# Laneway still reads an item that left the board for one of these reasons.
_FOLLOWED = (
    None,
    ArchiveReason.AGED_OUT,
    ArchiveReason.ARCHIVED_AT_PROVIDER,
    ArchiveReason.BY_PERSON,
)


def states_of(item: dict[str, Any]) -> set[str]:
    """Of an item that is no longer followed, only how it ended still holds."""
    states = set()
    if _is_closed(item):
        states = {"CLOSED", item.get("pullState", "DONE")}
    if item["archiveReason"] not in _FOLLOWED:
        return states
    if item["kind"] == "PullRequest":
        return states | {lane_of(item), item["review"], _CHECKS.get(item["checks"], "")}
    is_written = _last_status(item) == WriteBackStatus.SENT and not _has_pending_write(item)
    return states | {lane_of(item)} | ({"WRITTEN"} if is_written else set())


def why_unreachable(item: dict[str, Any], goals: Collection[Goal]) -> str | None:
    """Say why the item will reach none of the goals, if it will not. It is at none of them now."""
    if (reason := item["archiveReason"]) not in _FOLLOWED:
        return f"Laneway no longer follows it: {reason.lower().replace('_', ' ')}."
    if item.get("pullState") == "MERGED":
        return "It has been merged."
    if move := _failed_move(item, goals):
        return report_of(move)
    # A queued move may be about to reopen a closed issue.
    if _has_pending_write(item):
        return None
    if "WRITTEN" in goals and _last_status(item) in _FAILED:
        return report_of(item["lastWrite"])
    if set(goals).intersection(GOALS[item["kind"]]) == {"WRITTEN"} and not _last_status(item):
        return NO_WRITE
    if _is_closed(item):
        how = "" if item["kind"] == "Issue" else " without being merged"
        return f"It was closed{how}, and stays so unless someone reopens it."
    return None


def _is_closed(item: dict[str, Any]) -> bool:
    return "OPEN" not in (item.get("forgeState"), item.get("pullState"))


def _has_pending_write(item: dict[str, Any]) -> bool:
    return any(each["status"] == WriteBackStatus.PENDING for each in item.get("writes", ()))


def _last_status(item: dict[str, Any]) -> str | None:
    """`writes` cannot tell this, since it loses a write that is sent or dismissed."""
    return (item.get("lastWrite") or {}).get("status")


def _failed_move(item: dict[str, Any], goals: Collection[Goal]) -> dict[str, Any] | None:
    """Return the last move towards a goal, if it failed. A later move takes it out of `writes`."""
    lanes = {"DONE" if goal == "CLOSED" else goal for goal in goals}
    moves = [each for each in item.get("writes", ()) if each.get("state") in lanes]
    return moves[-1] if moves and moves[-1]["status"] in _FAILED else None
