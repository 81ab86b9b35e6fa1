"""Loads a person's unfinished items, for the rule that says which of them wait."""

from collections.abc import Collection
from uuid import UUID

from model.agents.accounts import spelled
from model.board.attention import OpenItem
from model.board.card import IssueState, PullRequestLane
from model.board.facets import PEOPLE_FACETS
from model.items.keys import Kind
from model.store.board import listings
from model.store.board.listings import Listing
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.items import details
from model.tickets.ticket import WAITING_USER

sql = Statements(__file__)

_FINISHED = (IssueState.DONE, IssueState.ARCHIVED, PullRequestLane.MERGED)
_OPEN = sorted({*IssueState, *PullRequestLane}.difference(_FINISHED))


async def open_items(
    tx: Transaction, accounts: frozenset[str], blocked_by_agents: Collection[UUID]
) -> list[OpenItem]:
    """`blocked_by_agents` are the tickets on which an agent has asked, and has had no answer."""
    at_trackers = list(map(spelled, accounts))
    ids = await tx.column(sql.handed_over, at_trackers)
    for facet in PEOPLE_FACETS:
        kind = None if facet == "assignees" else Kind.PULL_REQUEST
        ids += await listings.ids_in(tx, Listing(Selection(kind, ((facet, accounts),)), _OPEN))
    rows = await tx.rows(sql.items, ids, list(accounts), WAITING_USER, _OPEN, at_trackers)
    blockers = await details.blockers(tx, [row["id"] for row in rows])
    items = []
    for row, blocking in zip(rows, blockers, strict=True):
        stored = dict(row)
        is_labelled, has_had_job = stored.pop("is_labelled"), stored.pop("has_had_job")
        agent_waits = (is_labelled and has_had_job) or row["id"] in blocked_by_agents
        items.append(OpenItem(**stored, has_blockers=bool(blocking), agent_waits=agent_waits))
    return items
