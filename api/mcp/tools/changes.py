"""Lists the events of every provider in commit order, from a cursor."""

from datetime import UTC, datetime, timedelta

from pydantic import Field

from api.mcp.arguments import AnyCase, Cursor, Limit, Several, Text, Time
from api.mcp.caller_api import CallerApi
from api.mcp.filters import FilterArguments, item_filter, why_empty
from api.mcp.items import BRIEF, ItemBrief, Person
from api.mcp.paging import bad_cursor
from api.mcp.people import Covered
from api.mcp.tool import Answer, Tool
from api.schema.fields import in_utc
from model.agents.job import AttemptOutcome
from model.events.event import EventKind, TimeSource
from model.items.item import ReviewState

DEFAULT_PERIOD = timedelta(days=1)

_QUERY = f"""
query(
  $filter: ItemFilter, $kinds: [EventKind!], $ref: String, $since: DateTime, $first: Int!,
  $after: String
) {{
  events(filter: $filter, kinds: $kinds, ref: $ref, since: $since, first: $first, after: $after) {{
    pageInfo {{ hasNextPage endCursor }}
    nodes {{
      kind at timeSource fromLane: from toLane: to completed review agent outcome
      people {{ name identity }} item {{ ...brief }}
    }}
  }}
}} {BRIEF}"""
# A cursor joins the API's with the first call's `since`. Without that, its later pages would bring
# the old events that a backfill has written meanwhile.
_SEPARATOR = "~"


class ListChanges(FilterArguments):
    cursor: Cursor = None
    since: Time | None = Field(
        None, description="Without a cursor, where to begin, in ISO 8601. By default, a day ago."
    )
    kinds: Several[AnyCase[EventKind]] = Field([])
    ref: Text | None = Field(None, description="Only this item's, by its key or URL.")
    limit: Limit = 25


class Change(Answer):
    kind: EventKind
    at: datetime
    time_source: TimeSource = Field(description="NOTICED: it happened at `at`, or before.")
    item: ItemBrief = Field(description="As it is now.")
    from_lane: str | None = None
    to_lane: str | None = None
    completed: bool | None = Field(None, description="Of CLOSED: false if it was given up.")
    people: list[Person] = Field([])
    review: ReviewState | None = None
    agent: str | None = None
    outcome: AttemptOutcome | None = None


class Changes(Answer):
    people: list[Covered] = Field([], description="The accounts that were filtered by.")
    detail: str | None = None
    changes: list[Change]
    has_more: bool = Field(description="Whether more can be read at once.")
    next_cursor: str = Field(description="Give it as `cursor`, now or later, for what follows.")


async def list_changes(api: CallerApi, given: ListChanges) -> Changes:
    if given.cursor:
        after, since = _parts_of(given.cursor)
    else:
        after, since = None, in_utc(given.since) or datetime.now(UTC) - DEFAULT_PERIOD
    variables = {"kinds": given.kinds, "ref": given.ref, "since": since, "after": after}
    chosen = await item_filter(api, given)
    data = await api.execute(_QUERY, filter=chosen.fields, first=given.limit, **variables)
    events = data["events"]
    return Changes(
        people=chosen.people,
        detail=None if events["nodes"] or given.cursor else await why_empty(api, given),
        changes=events["nodes"],
        has_more=events["pageInfo"]["hasNextPage"],
        next_cursor=f"{events['pageInfo']['endCursor']}{_SEPARATOR}{since.isoformat()}",
    )


def _parts_of(cursor: str) -> tuple[str | None, datetime]:
    after, _, since = cursor.partition(_SEPARATOR)
    try:
        return after, datetime.fromisoformat(since)
    except ValueError:
        raise bad_cursor() from None


LIST_CHANGES = Tool(
    name="list_changes",
    title="List what has changed",
    description="List what has happened at every provider, in the order in which Laneway learned"
    " of it: items opened, moved, assigned, reviewed, checked, merged, closed or removed, and"
    " agents' runs. Edits of text and comments are not listed. Every answer has a `next_cursor`,"
    " even an empty one. Call with it, now or days later, and nothing is missed or repeated.",
    arguments=ListChanges,
    answer=Changes,
    run=list_changes,
)
