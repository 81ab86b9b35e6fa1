"""Lists the items of many projects at once, through the groups that hold them.

A group may hold far more than the projects that are mirrored. So its list is followed for no more
pages than those projects' own lists would take, and then they are asked one by one.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from posixpath import commonpath, dirname

from ingest.errors import Forbidden
from ingest.providers.gitlab.kinds import KINDS, ItemKind
from ingest.providers.gitlab.paging import Bookmark, rows_after
from ingest.providers.gitlab.responses import NotFound
from ingest.providers.gitlab.rest import MOST_PER_PAGE, UNCACHED, Rest, Route, Rows, project_route
from ingest.providers.gitlab.translate import envelope_of, has_moved
from ingest.source import MOST_CHANGES, Changes
from ingest.transport.json_fields import Json
from model.items.keys import Handle, ScopeName
from model.sync.sweep import ChangedItem

# A comment or a system note moves no update time that is less than a minute old.
TOUCHES_IGNORED_FOR = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Holder:
    """A holder is the deepest group above some projects, or else one project by itself."""

    group: str | None
    scopes: Sequence[ScopeName]

    @property
    def route(self) -> Route:
        return ("groups", self.group) if self.group else project_route(self.scopes[0])

    def apart(self) -> list["Holder"]:
        return [Holder(None, [scope]) for scope in self.scopes]


def holders_of(scopes: Sequence[ScopeName]) -> list[Holder]:
    by_top = defaultdict(list)
    for scope in dict.fromkeys(scopes):
        by_top[scope.repo.partition("/")[0]].append(scope)
    holders = []
    for held in by_top.values():
        group = commonpath([dirname(scope.repo) for scope in held])
        holders.append(Holder(group if len(held) > 1 else None, held))
    return holders


async def updated_since(
    rest: Rest, route: Route, kind: ItemKind, filters: Json, since: str, number: int, size: int
) -> Rows:
    """Read one page of a project's or a group's list, oldest update first."""
    params = filters | UNCACHED | {"order_by": "updated_at", "sort": "asc"}
    params |= {"updated_after": since} if since else {}
    return await rest.page((*route, kind.resource), number, size, **params)


async def changes(rest: Rest, scopes: Sequence[ScopeName], since: datetime) -> Changes:
    items, to_walk, times = [], list[ScopeName](), []
    holders = holders_of(scopes)
    while holders:
        holder = holders.pop()
        pages = min(len(holder.scopes), MOST_CHANGES // MOST_PER_PAGE)
        found = []
        for kind in KINDS.values():
            if not (listed := await _list(rest, holder, kind, "all", since, pages)):
                break
            times.append(listed.as_of)
            found += [envelope_of(kind, row) for row in listed.rows]
        else:
            items += [ChangedItem(each.handle, each.updated_at) for each in found]
            continue
        if holder.group:
            holders += holder.apart()
        else:
            to_walk += holder.scopes
    # With no list to give a time, every scope is left to a walk, and no watermark moves.
    as_of = min(times, default=datetime.now(UTC))
    return Changes(as_of=as_of, items=items, to_walk=to_walk, blind_for=TOUCHES_IGNORED_FOR)


async def unlisted(rest: Rest, handles: Sequence[Handle], since: datetime) -> list[Handle]:
    """Return the items that are neither open nor updated since then, or cannot be listed."""
    present: set[str] = set()
    for kind in KINDS.values():
        asked = [each for each in handles if each.key and each.key.sigil == kind.sigil]
        sizes = Counter(handle.scope for handle in asked)
        holders = holders_of(list(sizes))
        while holders:
            holder = holders.pop()
            pages = sum(2 + sizes[scope] // MOST_PER_PAGE for scope in holder.scopes)
            for state, after in (("opened", None), *((each, since) for each in kind.closed_states)):
                if not (listed := await _list(rest, holder, kind, state, after, pages)):
                    holders += holder.apart() if holder.group else ()
                    break
                shown = (row for row in listed.rows if not has_moved(row))
                present.update(envelope_of(kind, row).handle.id_or_key for row in shown)
    return [handle for handle in handles if handle.id_or_key not in present]


async def _list(
    rest: Rest, holder: Holder, kind: ItemKind, state: str, since: datetime | None, most_pages: int
) -> Rows | None:
    """Return None if the list is too long or is refused: a walk or a read can then say why."""
    filters = {"state": state} | ({"non_archived": "false"} if holder.group else {})
    fetch = partial(updated_since, rest, holder.route, kind, filters)
    rows, times = list[Json](), []
    bookmark = Bookmark.at(since)
    for _ in range(most_pages):
        try:
            page, end = await rows_after(fetch, bookmark, MOST_PER_PAGE)
        except (Forbidden, NotFound):
            return None
        times.append(page.as_of)
        rows += page.rows
        if not page.more:
            return Rows(rows, False, len(rows), times[0])
        bookmark = end or bookmark
    return None
