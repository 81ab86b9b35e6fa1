"""Builds everything that Laneway says in JQL.

Projects and statuses go by id, since a key may be a reserved word and names are translated. Times
are epoch milliseconds, since a quoted date is read in the account's own time zone. They are widened
to whole minutes, below which Jira promises nothing.
"""

from collections.abc import Collection, Sequence
from datetime import datetime

from model.items.keys import Handle, ScopeName
from model.sync.walk import Part, Window

_DONE_CATEGORY = 3
_MINUTE = 60_000


def within(scope: ScopeName, window: Window, backlog_ids: Collection[str] = ()) -> str:
    project = f"project = {scope.provider_id}"
    if window.part is Part.BACKLOG:
        return f"{project} AND statusCategory != {_DONE_CATEGORY}"
    if not window.since:
        return project
    recent = f"updated >= {_minute_of(window.since)}"
    if window.part is Part.FINISHED:
        finished = f"{project} AND {recent} AND statusCategory = {_DONE_CATEGORY}"
        return f"{finished} AND {up_to(window.until)}" if window.until else finished
    if not window.cold:
        return f"{project} AND {recent}"
    live = f"statusCategory != {_DONE_CATEGORY}"
    if backlog_ids:
        live += f" AND status not in ({', '.join(sorted(backlog_ids))})"
    return f"{project} AND ({recent} OR ({live}))"


def changed(scopes: Sequence[ScopeName], since: datetime) -> str:
    projects = ", ".join(str(scope.provider_id) for scope in scopes)
    return f"project in ({projects}) AND updated >= {_minute_of(since)}"


def up_to(time: datetime) -> str:
    return f"updated <= {_minute_of(time) + _MINUTE}"


def among(handles: Sequence[Handle]) -> str:
    """Match these issues. JQL's `issue` takes ids and keys alike."""
    names = (handle.provider_id or f'"{handle.key}"' for handle in handles)
    return f"issue in ({', '.join(names)})"


def _minute_of(time: datetime) -> int:
    return max(0, int(time.timestamp()) // 60 * _MINUTE)
