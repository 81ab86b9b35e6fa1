"""Lists the items of all of an owner's repositories at once.

Without a keyword, Gitea's search reads its database and not its index, so it does not lag.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from ingest.providers.gitea.paging import Bookmark, Rows, rows_after
from ingest.providers.gitea.rest import MOST_PER_PAGE, Rest, page_in
from ingest.providers.gitea.translate import handle_of
from ingest.source import MOST_CHANGES, Changes
from ingest.transport.json_fields import Json, moment, stamp
from model.items.keys import Handle, ScopeName
from model.sync.sweep import ChangedItem


async def changes(rest: Rest, scopes: Sequence[ScopeName], since: datetime) -> Changes:
    parts = []
    for owner in dict.fromkeys(map(_owner_of, scopes)):
        listed = await _search(rest, owner, "all", since, MOST_CHANGES)
        items = [ChangedItem(handle_of(row), moment(row.get("updated_at"))) for row in listed.rows]
        to_walk = [scope for scope in scopes if listed.more and _owner_of(scope) == owner]
        parts.append(Changes(as_of=listed.as_of, items=items, to_walk=to_walk))
    return Changes.joined(parts)


async def unlisted(rest: Rest, handles: Sequence[Handle], since: datetime) -> list[Handle]:
    """Return the items that are neither open nor updated since then.

    An owner may have far more than is mirrored. A list is given up once it has taken as many
    requests as reading the items would.
    """
    present: set[str] = set()
    for owner, count in Counter(_owner_of(handle.scope) for handle in handles).items():
        for state, after in (("open", None), ("closed", since)):
            listed = await _search(rest, owner, state, after, count * MOST_PER_PAGE)
            present.update(handle_of(row).id_or_key for row in listed.rows)
    return [handle for handle in handles if handle.id_or_key not in present]


async def _search(rest: Rest, owner: str, state: str, since: datetime | None, most: int) -> Rows:
    filters = {"owner": owner, "state": state}
    if since:
        filters["since"] = stamp(since.replace(microsecond=0))
    fetch = partial(_page, rest, filters)
    page, bookmark = await rows_after(fetch, Bookmark(), MOST_PER_PAGE)
    rows, as_of = list(page.rows), page.as_of
    while page.more and page.rows and len(rows) < most:
        page, bookmark = await rows_after(fetch, bookmark, MOST_PER_PAGE)
        rows += page.rows
    return Rows(rows, page.more, as_of)


async def _page(rest: Rest, filters: Json, number: int, limit: int) -> Rows:
    reply = await rest.get(("repos", "issues", "search"), **filters, page=number, limit=limit)
    return page_in(reply, number)


def _owner_of(scope: ScopeName) -> str:
    return scope.repo.partition("/")[0]
