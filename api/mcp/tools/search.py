"""Finds issues and pull requests by words and filters."""

from typing import Any, Literal

from pydantic import Field

from api.mcp.arguments import AnyCase, Cursor, Limit, Several, Text
from api.mcp.caller_api import CallerApi
from api.mcp.filters import FilterArguments, item_filter, why_empty
from api.mcp.items import SUMMARY, ItemSummary
from api.mcp.paging import NextCursor, bad_cursor
from api.mcp.people import Covered
from api.mcp.tool import Answer, Tool
from model.board.card import IssueState, PullRequestLane
from model.errors import Refused
from model.items.keys import Kind

Lane = Literal[
    "BACKLOG",
    "TODO",
    "QUEUED",
    "BLOCKED",
    "IN_PROGRESS",
    "IN_REVIEW",
    "DONE",
    "ARCHIVED",
    "READY",
    "MERGED",
]

_PAGE = "totalCount pageInfo { hasNextPage endCursor } nodes { ...summary }"
_QUERIES = {
    Kind.ISSUE: f"""
query($filter: ItemFilter, $lanes: [IssueState!], $first: Int!, $after: String) {{
  page: issues(filter: $filter, states: $lanes, first: $first, after: $after) {{ {_PAGE} }}
}} {SUMMARY}""",
    Kind.PULL_REQUEST: f"""
query($filter: ItemFilter, $lanes: [PullRequestLane!], $first: Int!, $after: String) {{
  page: pullRequests(filter: $filter, lanes: $lanes, first: $first, after: $after) {{ {_PAGE} }}
}} {SUMMARY}""",
}
_LANES = {Kind.ISSUE: set(map(str, IssueState)), Kind.PULL_REQUEST: set(map(str, PullRequestLane))}
# A cursor joins one of the API's for each kind. That of a kind which has no more is empty.
_SEPARATOR = "~"


class SearchItems(FilterArguments):
    query: Text | None = Field(
        None, description="The beginnings of words, a key, a URL, or `parent:` and a key."
    )
    kind: AnyCase[Kind] | None = Field(None, description="By default, both.")
    lanes: Several[AnyCase[Lane]] = Field(
        [],
        description="By default, all but ARCHIVED. A pull request is IN_PROGRESS, IN_REVIEW, READY"
        " or MERGED.",
    )
    limit: Limit = 10
    cursor: Cursor = None


class Matches(Answer):
    total_count: int
    items: list[ItemSummary] = Field(validation_alias="nodes")


class Found(Answer):
    people: list[Covered] = Field([], description="The accounts that were searched for.")
    detail: str | None = None
    issues: Matches | None = None
    pull_requests: Matches | None = None
    next_cursor: NextCursor = None


async def search_items(api: CallerApi, given: SearchItems) -> Found:
    chosen = await item_filter(api, given)
    filter = chosen.fields | {"search": given.query}
    pages: dict[Kind, Any] = {}
    for kind, after in _kinds_to_read(given).items():
        lanes = [lane for lane in given.lanes if lane in _LANES[kind]] or None
        variables = {"filter": filter, "lanes": lanes, "first": given.limit, "after": after}
        pages[kind] = (await api.execute(_QUERIES[kind], **variables))["page"]
    cursors = [_cursor_after(pages.get(kind)) for kind in Kind]
    is_empty = not any(page["totalCount"] for page in pages.values())
    return Found(
        people=chosen.people,
        detail=await why_empty(api, given) if is_empty else None,
        issues=pages.get(Kind.ISSUE),
        pull_requests=pages.get(Kind.PULL_REQUEST),
        next_cursor=_SEPARATOR.join(cursors) if any(cursors) else None,
    )


def _kinds_to_read(given: SearchItems) -> dict[Kind, str | None]:
    """Return each kind that may have more, with the API's cursor for it."""
    kinds = [given.kind] if given.kind else list(Kind)
    if given.lanes and not (kinds := [x for x in kinds if _LANES[x].intersection(given.lanes)]):
        raise Refused(f"no item of the kind {given.kind} is ever in {' or '.join(given.lanes)}")
    if not given.cursor:
        return dict.fromkeys(kinds)
    if len(cursors := given.cursor.split(_SEPARATOR)) != len(Kind):
        raise bad_cursor()
    return {kind: x for kind, x in zip(Kind, cursors, strict=True) if x and kind in kinds}


def _cursor_after(page: Any) -> str:
    return page["pageInfo"]["endCursor"] if page and page["pageInfo"]["hasNextPage"] else ""


SEARCH_ITEMS = Tool(
    name="search_items",
    title="Search issues and pull requests",
    description="Search the issues and pull requests of every provider, newest update first. All"
    " arguments are optional. An item must match each one given, and any value of a list. Each"
    " kind comes with its total, and up to `limit` short summaries; get_item has the rest.",
    arguments=SearchItems,
    answer=Found,
    run=search_items,
)
