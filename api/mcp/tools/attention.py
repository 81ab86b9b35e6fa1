"""Lists what waits for a person."""

from datetime import datetime

from pydantic import Field

from api.mcp.arguments import Arguments, Cursor, Limit, Text
from api.mcp.caller_api import CallerApi
from api.mcp.filters import means_caller, own_accounts
from api.mcp.items import BRIEF, ItemBrief
from api.mcp.paging import NextCursor, page_of
from api.mcp.tool import Answer, Tool
from model.board.pull_waits import AttentionReason

_QUERY = f"""
query($person: String) {{ attention(person: $person) {{ reason since item {{ ...brief }} }} }}
{BRIEF}"""


class ListAttention(Arguments):
    person: Text = Field("me", description="An address, or an account such as github:dana.")
    limit: Limit = 20
    cursor: Cursor = None


class Waiting(Answer):
    reason: AttentionReason
    since: datetime | None = None
    item: ItemBrief


class Attention(Answer):
    total_count: int
    waiting: list[Waiting]
    next_cursor: NextCursor = None


async def list_attention(api: CallerApi, given: ListAttention) -> Attention:
    person = None if means_caller(given.person) else given.person
    if person is None:
        # For a token that is nobody's, an empty list would pass for "nothing waits".
        await own_accounts(api)
    waiting = (await api.execute(_QUERY, person=person))["attention"]
    page, next_cursor = page_of(waiting, given.cursor, given.limit)
    return Attention(total_count=len(waiting), waiting=list(page), next_cursor=next_cursor)


LIST_ATTENTION = Tool(
    name="list_attention",
    title="List what waits for a person",
    description="List what waits for a person at every provider, oldest first: reviews asked of"
    " them, their pull requests that fail, conflict, need changes or are ready to merge, agents"
    " that need an answer, and their blocked or overdue issues. For all of a person's work, use"
    " search_items with `assignees`.",
    arguments=ListAttention,
    answer=Attention,
    run=list_attention,
)
