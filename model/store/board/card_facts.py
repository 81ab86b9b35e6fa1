"""Converts a stored item, with what surrounds it, into the facts that decide its card."""

from collections.abc import Iterable
from dataclasses import fields
from datetime import datetime
from typing import Any

from model.board.card import Card, CardFacts, Observation, ScopeState
from model.items.item import (
    CheckState,
    Cycle,
    History,
    MergeBlocker,
    Presence,
    Pull,
    PullRequestState,
    ReviewState,
    Stage,
    Status,
    Transition,
)
from model.items.keys import Provider
from model.store.db.transaction import Row

Stored = dict[str, Any]

_CARD_COLUMNS = [each.name for each in fields(Card)]


def facts_of(row: Row) -> CardFacts:
    pulls = [row["pull"]] if row["pull"] else row["pulls"] or ()
    closing = [pull for pull in pulls if pull.get("is_closing")]
    seen = Observation(
        provider=Provider(row["item_provider"]),
        repo=row["item_repo"],
        stage=Stage(row["stage"]),
        status=Status(**row["status"]) if row["status"] else None,
        labels=tuple(row["item_labels"]),
        assigned=bool(row["people"]),
        closing_drafts=tuple([pull["draft"] for pull in closing]),
        closed_at=row["closed_at"],
        presence=Presence(row["presence"]),
        scope_state=ScopeState(row["scope_state"]),
        pull=_pull(row["pull"]) if row["pull"] else None,
    )
    return CardFacts(
        id=row["id"],
        key=row["key"],
        seen=seen,
        priority=row["priority"],
        created_at=row["created_at"],
        updated_at=row["item_updated_at"],
        assignees=_texts(row["people"]),
        authors=_texts([pull["author"] for pull in pulls if pull.get("author")]),
        reviewers=_texts([x for pull in pulls for x in pull.get("requested_reviewers", ())]),
        assignee_count=len(row["people"]),
        project=row["project_name"],
        cycle=cycle_of(row["item_cycle"]) if row["item_cycle"] else None,
        parent=row["parent_id"],
        type=row["item_type"],
        history=_history(row["history"]) if row["history"] else None,
        closing_opened=[datetime.fromisoformat(pull["created_at"]) for pull in closing],
        claimed_agent=row["claimed_agent"],
        job_agent=row["latest_job_agent"],
        team=row["attributed_team"],
        stored=Card(*map(row.__getitem__, _CARD_COLUMNS)) if row["state"] else None,
    )


def _texts(people: Iterable[Stored]) -> list[str]:
    return [text for person in people for text in person.values() if text]


def time_of(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _pull(stored: Stored) -> Pull:
    """Convert only what decides the card, so that no other odd value can stop it."""
    blocker = stored.get("merge_blocker")
    converted: Stored = {
        "state": PullRequestState(stored["state"]),
        "checks": CheckState(stored["checks"]),
        "review": ReviewState(stored["review"]),
        "merge_blocker": MergeBlocker(blocker) if blocker else None,
        "reviewed_at": time_of(stored.get("reviewed_at")),
    }
    return Pull(**(stored | converted))


def cycle_of(stored: Stored) -> Cycle:
    return Cycle(
        stored["name"], time_of(stored["starts_at"]), time_of(stored["ends_at"]), stored["active"]
    )


def _history(stored: Stored) -> History:
    transitions = [
        Transition(
            at=datetime.fromisoformat(each["at"]),
            from_stage=Stage(each["from_stage"]) if each["from_stage"] else None,
            from_status=Status(**each["from_status"]) if each["from_status"] else None,
            labels_added=tuple(each["labels_added"]),
            labels_removed=tuple(each["labels_removed"]),
            assignees_added=each["assignees_added"],
        )
        for each in stored["transitions"]
    ]
    return History(tuple(transitions), stored["complete"])
