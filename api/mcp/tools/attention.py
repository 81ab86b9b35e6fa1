"""Lists what waits for a person."""

from datetime import datetime

from pydantic import Field

from api.mcp.arguments import Arguments, Cursor, Limit, Text
from api.mcp.caller_api import CallerApi
from api.mcp.items import BRIEF, ItemBrief
from api.mcp.paging import NextCursor, page_of
from api.mcp.people import HOW_TO_NAME, Covered, coverage_of, means_caller, person_meant
from api.mcp.tool import Answer, Tool
from model.board.pull_waits import AttentionReason

_QUERY = f"""
query($person: String) {{ attention(person: $person) {{ reason since item {{ ...brief }} }} }}
{BRIEF}"""


class ListAttention(Arguments):
    person: Text = Field("me", description=HOW_TO_NAME)
    limit: Limit = 20
    cursor: Cursor = None


class Waiting(Answer):
    reason: AttentionReason
    since: datetime | None = None
    item: ItemBrief


class Attention(Answer):
    person: Covered
    total_count: int
    waiting: list[Waiting]
    next_cursor: NextCursor = None


async def list_attention(api: CallerApi, given: ListAttention) -> Attention:
    person = await person_meant(api, given.person)
    # Any one of a person's accounts stands for them all.
    account = None if means_caller(given.person) else person.accounts[0]
    waiting = (await api.execute(_QUERY, person=account))["attention"]
    page, next_cursor = page_of(waiting, given.cursor, given.limit)
    [covered] = await coverage_of(api, [person])
    return Attention(
        person=covered, total_count=len(waiting), waiting=list(page), next_cursor=next_cursor
    )


LIST_ATTENTION = Tool(
    name="list_attention",
    title="List what waits for a person",
    description="List what waits for a person at every provider, oldest first: reviews asked of"
    " them, their pull requests that fail, conflict, need changes or are ready to merge, agents"
    " that need an answer, and their blocked or overdue issues. It covers only the accounts in"
    " `person`. For all of a person's work, use search_items with `assignees`.",
    arguments=ListAttention,
    answer=Attention,
    run=list_attention,
)
