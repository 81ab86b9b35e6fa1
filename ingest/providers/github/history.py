"""Translates the end of an issue's timeline into its history."""

from ingest.providers.github.partial import TIMELINE, is_missing
from ingest.transport.json_fields import Json, dig, nodes, required_moment
from model.items.item import History, Stage, Transition


def history_of(issue: Json) -> History | None:
    if not issue.get(TIMELINE) or is_missing(issue, TIMELINE):
        return None
    return History.of(
        map(_transition, nodes(issue, TIMELINE)),
        complete=not dig(issue, TIMELINE, "pageInfo", "hasPreviousPage"),
    )


def _transition(event: Json) -> Transition:
    at = required_moment(event, "createdAt")
    match event["__typename"]:
        case "LabeledEvent":
            return Transition(at=at, labels_added=(event["label"]["name"],))
        case "UnlabeledEvent":
            return Transition(at=at, labels_removed=(event["label"]["name"],))
        case "AssignedEvent":
            return Transition(at=at, assignees_added=1)
        case "UnassignedEvent":
            return Transition(at=at, assignees_added=-1)
        case "ClosedEvent":
            return Transition(at=at, from_stage=Stage.OPEN)
        case _:
            # A reopening does not say why the issue had been closed, and every reason is Done.
            return Transition(at=at, from_stage=Stage.COMPLETED)
