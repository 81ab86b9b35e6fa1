"""Says what has become of the writes that people asked for on an issue."""

from datetime import datetime
from typing import Any

from api.mcp.untrusted import LONGEST_NAME, marked_line
from model.outbox.entry import WriteBackStatus

MOST_REPORTED = 3
NO_WRITE = "Laneway has no write for it. A call that was answered with an error queued nothing."

_OUTCOMES = {
    WriteBackStatus.SENT: "was taken by the provider",
    WriteBackStatus.REFUSED: "has failed, since it was refused",
    WriteBackStatus.DROPPED: "has failed, since it was dropped",
    WriteBackStatus.DEAD_LETTER: "has failed, and is no longer retried",
}


def report_of(write: dict[str, Any]) -> str:
    """Name the write in full, since it may be an older one than the caller has in mind."""
    aim = f" to {write['state']}" if write.get("state") else ""
    actor = marked_line(write["actor"], LONGEST_NAME)
    queued_at = f"{datetime.fromisoformat(write['createdAt']):%Y-%m-%d %H:%M:%S} UTC"
    waits = "is being retried" if write["error"] else "is still queued"
    outcome = _OUTCOMES.get(write["status"], waits)
    why = f": {marked_line(write['error'])}" if write["error"] else ""
    return f"The {write['kind']}{aim} that {actor} queued at {queued_at} {outcome}{why}."


def reports_of_unwritten(issue: dict[str, Any]) -> list[str]:
    """Those that have an error come first, since they may hold the others up."""
    writes = sorted(issue.get("writes", ()), key=lambda write: not write["error"])
    return list(map(report_of, writes[:MOST_REPORTED]))
