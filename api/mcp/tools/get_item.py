"""Shows one item in full, with its body a page at a time."""

import asyncio
import zlib
from datetime import date, datetime

from pydantic import AliasPath, Field

from api.mcp.arguments import Arguments, Cursor, Ref
from api.mcp.caller_api import CallerApi
from api.mcp.items import (
    SUMMARY,
    WRITES,
    ItemBrief,
    ItemSummary,
    Person,
    Write,
    found_in,
    not_mirrored,
)
from api.mcp.paging import NextCursor, bad_cursor, page_of
from api.mcp.tool import Answer, Tool
from api.mcp.untrusted import Untrusted, marked
from model.agents.job import JobStatus
from model.errors import Refused
from model.items.item import MergeBlocker, Priority
from model.items.keys import Provider
from model.tickets.hidden_markup import visible_markdown

BODY_PAGE = 6000

_QUERY = f"""
query($ref: String!) {{
  issue(ref: $ref) {{
    ...details ...writes priority type estimate dueDate inLaneSince
    tracker {{ status }} project {{ name }} job {{ agent status attempts }}
    parent {{ ...brief }} children {{ ...brief }} blockedBy {{ ...brief }}
    pullRequests {{ ...brief }}
  }}
  pullRequest(ref: $ref) {{
    ...details headRef baseRef conflicting unresolvedThreads mergeBlocker additions deletions
    author {{ name identity }} requestedReviewers {{ name identity }} issues {{ ...brief }}
  }}
}}
fragment details on WorkItem {{
  ...summary provider body erased labels createdAt closedAt cycle {{ name }}
}}
{SUMMARY} {WRITES}"""


class GetItem(Arguments):
    ref: Ref
    cursor: Cursor = None


class Job(Answer):
    agent: str
    status: JobStatus
    attempts: int


class Item(ItemSummary):
    provider: Provider
    created_at: datetime
    closed_at: datetime | None = None
    erased: bool = Field(False, description="Its text is gone, as when it is deleted.")
    labels: list[Untrusted] = Field([])
    cycle: Untrusted | None = Field(None, validation_alias=AliasPath("cycle", "name"))

    status: Untrusted | None = Field(None, validation_alias=AliasPath("tracker", "status"))
    in_lane_since: datetime | None = None
    priority: Priority | None = None
    type: Untrusted | None = None
    estimate: float | None = None
    due_date: date | None = None
    project: Untrusted | None = Field(None, validation_alias=AliasPath("project", "name"))
    parent: ItemBrief | None = None
    children: list[ItemBrief] = Field([])
    blocked_by: list[ItemBrief] = Field([])
    pull_requests: list[ItemBrief] = Field([])
    job: Job | None = Field(None, description="A coding agent's open or latest job.")
    writes: list[Write] = Field([], description="Those that are still queued, or have failed.")

    author: Person | None = None
    requested_reviewers: list[Person] = Field([])
    head_ref: Untrusted | None = None
    base_ref: Untrusted | None = None
    conflicting: bool | None = None
    unresolved_threads: int | None = None
    merge_blocker: MergeBlocker | None = None
    additions: int | None = None
    deletions: int | None = None
    issues: list[ItemBrief] = Field([])

    body: str | None = Field(None, description=f"Markdown, {BODY_PAGE:,} characters at a time.")
    next_cursor: NextCursor = None


async def get_item(api: CallerApi, given: GetItem) -> Item:
    if not (item := found_in(await api.execute(_QUERY, ref=given.ref))):
        raise await not_mirrored(api, given.ref)
    # The whole body is cleaned before it is cut, or a page could begin inside hidden markup.
    body = await asyncio.to_thread(visible_markdown, item["body"])
    page, next_cursor = _page_of_body(body.strip(), given.cursor)
    return Item.model_validate(item | {"body": page and marked(page), "nextCursor": next_cursor})


def _page_of_body(body: str, cursor: str | None) -> tuple[str | None, str | None]:
    """The cursor holds the body's checksum, so that pages of two versions are never joined."""
    checksum = f"{zlib.crc32(body.encode()):08x}"
    offset, separator, seen = (cursor or f"0-{checksum}").partition("-")
    if not separator:
        raise bad_cursor()
    page, end = page_of(body, offset, BODY_PAGE)
    if seen != checksum:
        raise Refused("the body has changed since that page; start again without `cursor`")
    return str(page) or None, end and f"{end}-{checksum}"


GET_ITEM = Tool(
    name="get_item",
    title="Get an issue or a pull request",
    description="Get one issue or pull request from any provider: its body, lane, team, people,"
    " checks and review, the items linked with it, and its queued or failed writes. A long body"
    " comes in pages. Comments and diffs are not mirrored.",
    arguments=GetItem,
    answer=Item,
    run=get_item,
)
