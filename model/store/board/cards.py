"""Resolves items into cards and logs each change. Nothing else writes a card."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from model.board.archive import archive_reason, archived_at
from model.board.card import NO_LANE, IssueState, Observation, Placement, ScopeState, StatusRule
from model.board.issue_lane import move_locally, place
from model.board.pull_lane import pull_lane
from model.items.item import (
    CheckState,
    MergeBlocker,
    Presence,
    Priority,
    Pull,
    PullRequestState,
    ReviewState,
    Stage,
    Status,
)
from model.items.keys import Kind, Provider
from model.store.board import status_rules
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.recount import Recount
from model.sync.read import LoggedCard

sql = Statements(__file__)

_WEIGHT = {priority: weight for weight, priority in enumerate(reversed(Priority))}
_FINISHED = ("DONE", "MERGED", NO_LANE)
_LOGGED = ("state", "provider", "repo", "labels", "assignees", "agent", "job_agent", "team")


@dataclass(frozen=True, slots=True)
class Observed:
    """`row` has the card's columns as they are stored, null if it has none yet."""

    id: UUID
    observation: Observation
    placement: Placement | None
    row: Row


async def observe(tx: Transaction, ids: Collection[UUID]) -> list[Observed]:
    return list(map(_observed, await tx.rows(sql.observe, list(ids))))


async def settle(
    change: Change,
    ids: Collection[UUID],
    changed: Collection[UUID] = (),
    moves: Mapping[UUID, IssueState] | None = None,
) -> list[LoggedCard]:
    """Resolve these items, and the issues that their pull requests work on.

    A card is logged if it differs from the stored one, or if it is among the `changed`. So is each
    item that is linked with such a card, since it shows that card's key, title and state.
    """
    if not ids:
        return []
    tx = change.tx
    worked_on = await tx.column(sql.worked_on, list(ids))
    rows = await tx.rows(sql.observe, list({*ids, *worked_on}))
    rules = await status_rules.load(tx)
    differing: dict[UUID, dict[str, Any]] = {}

    def resolve(row: Row) -> tuple[Observed, dict[str, Any]]:
        item = _observed(row)
        card = _card(change, item, rules, moves.get(item.id) if moves else None)
        if _differs(row, card):
            differing[item.id] = {"item_id": item.id, **card}
        return item, card

    resolved = await tx.meanwhile(resolve, rows)
    logged = {*differing, *changed}
    resolved = [(item, card) for item, card in resolved if item.id in logged]
    if differing:
        tx.postpone(sql.put, list(differing.values()))
    await _log(change, resolved)
    return [
        LoggedCard(item.id, item.row["key"], item.row["state"], card["state"])
        for item, card in resolved
    ]


async def log_removal(change: Change, ids: Collection[UUID]) -> None:
    """Call it before the items are deleted."""
    await _log(change, [(item, None) for item in await observe(change.tx, ids)])


async def _log(change: Change, cards: Sequence[tuple[Observed, dict[str, Any] | None]]) -> None:
    if not cards:
        return
    recount = Recount()
    entries = await change.tx.meanwhile(lambda pair: recount.add(_entry(*pair)), cards)
    ids = [item.id for item, _ in cards]
    await change.tx.rows(
        sql.log, change.revision, change.cause, entries, recount.rows(), ids, _LOGGED
    )
    change.logged = True


def _card(
    change: Change, item: Observed, rules: Sequence[StatusRule], move: IssueState | None
) -> dict[str, Any]:
    seen, row = item.observation, item.row
    placement = None
    lane: str
    if seen.pull:
        lane = pull_lane(seen.pull) or NO_LANE
    else:
        placement = place(item.placement, seen, rules, news=change.news)
        placement = move_locally(placement, move) if move else placement
        lane = placement.lane
    reason = archive_reason(seen, placement, change.now, change.store.done_for)
    left_at = reason and archived_at(reason, seen, _noticed_at(change, row), change.store.done_for)
    closed_at = seen.closed_at if lane in _FINISHED else None
    people = (text for person in row["people"] for text in person.values() if text)
    return {
        "kind": Kind.PULL_REQUEST if seen.pull else Kind.ISSUE,
        "state": IssueState.ARCHIVED if reason else lane,
        "archive_reason": reason,
        "archived_at": left_at,
        "lane": lane,
        "resolved_state": placement and placement.resolved_state,
        "resolved_status_id": placement and placement.resolved_status_id,
        "archived_by_person": bool(placement and placement.archived_by_person),
        "provider": seen.provider,
        "repo": seen.repo.lower(),
        "labels": sorted({label.strip().lower() for label in seen.labels}),
        "assignees": sorted({text.strip().lower() for text in people}),
        "agent": row["claimed_agent"],
        "job_agent": row["latest_job_agent"],
        "team": row["attributed_team"],
        "weight": 0 if reason or lane in _FINISHED else _WEIGHT[row["priority"]],
        "sort_at": left_at or closed_at or row["item_updated_at"],
        "updated_at": row["item_updated_at"],
        "ages_from": None if reason else closed_at,
    }


def _noticed_at(change: Change, row: Row) -> datetime:
    """For a card that was never on the board, the item's last update is the best that is known."""
    was_on_board = row["state"] not in (None, IssueState.ARCHIVED)
    return change.now if was_on_board else row["archived_at"] or row["item_updated_at"]


def _differs(row: Row, card: dict[str, Any]) -> bool:
    return any(row[column] != value for column, value in card.items())


def _entry(item: Observed, card: dict[str, Any] | None) -> dict[str, Any]:
    return {
        "item_id": item.id,
        "kind": item.row["item_kind"],
        "before": {name: item.row[name] for name in _LOGGED} if item.row["state"] else None,
        "after": card and {name: card[name] for name in _LOGGED},
    }


def _observed(row: Row) -> Observed:
    return Observed(row["id"], _observation(row), _placement(row), row)


def _observation(row: Row) -> Observation:
    return Observation(
        provider=Provider(row["item_provider"]),
        repo=row["item_repo"],
        stage=Stage(row["stage"]),
        status=Status(**row["status"]) if row["status"] else None,
        labels=tuple(row["item_labels"]),
        assigned=bool(row["people"]),
        closing_drafts=tuple(row["closing_drafts"] or ()),
        closed_at=row["closed_at"],
        presence=Presence(row["presence"]),
        standing=ScopeState(row["standing"]),
        pull=_pull(row["pull"]) if row["pull"] else None,
    )


def _pull(stored: dict[str, Any]) -> Pull:
    states: dict[str, Any] = {
        "state": PullRequestState(stored["state"]),
        "checks": CheckState(stored["checks"]),
        "review": ReviewState(stored["review"]),
        "merge_blocker": MergeBlocker(blocker)
        if (blocker := stored.get("merge_blocker"))
        else None,
    }
    return Pull(**(stored | states))


def _placement(row: Row) -> Placement | None:
    if not row["resolved_state"]:
        return None
    return Placement(
        IssueState(row["lane"]),
        IssueState(row["resolved_state"]),
        row["resolved_status_id"],
        row["archived_by_person"],
    )
