"""Sorts the errors in a partial reply: which item each is about, and whether it matters."""

from collections.abc import Iterable, Sequence

from ingest.providers.github.responses import failure, is_miss
from ingest.transport.graphql import Answer
from ingest.transport.json_fields import Json

# Laneway adds this field to an item, to list the parts that were refused.
REFUSED = "refused"
WORKFLOWS = "workflowRun"
CHECKS = "statusCheckRollup"
SIZE = "additions"
# The board reads the timeline under this alias, since an agent's ticket cannot do without its own.
TIMELINE = "latestEvents"
PROJECT_ITEMS = "projectItems"
ISSUE_FIELD_VALUES = "issueFieldValues"
PLANNING = frozenset({PROJECT_ITEMS, ISSUE_FIELD_VALUES})

_UNSEEN_ISSUES = "Some links are left out: the credential may not read the issues that they name."
# An item can do without these parts, listed inner before outer. Most have a note for the scope.
_OPTIONAL = {
    # A team is refused to a credential that may not read teams, and would stay unnamed anyway.
    "requestedReviewer": "",
    # It is usual for an issue to be in a project that is not meant for the credential.
    **dict.fromkeys(PLANNING, ""),
    TIMELINE: "Some issues' times in their lanes are estimates: the credential may not read their"
    " timelines.",
    "parent": "Some parents are left out: the credential may not read them.",
    "issueType": "Issues' types are left out: give the credential read access to the"
    " organisation's Issue Types.",
    WORKFLOWS: "A failed check that a later workflow run replaced still counts: give the"
    " credential read access to Actions.",
    CHECKS: "Checks are unknown, so no pull request is Ready: the credential may not read them."
    " Use a classic token, or an App with read access to Checks and Commit statuses.",
    "closingIssuesReferences": _UNSEEN_ISSUES,
    "blockedBy": _UNSEEN_ISSUES,
    "blocking": _UNSEEN_ISSUES,
}
# Laneway adds this field to an item, to list the parts that GitHub failed to work out.
FAILED = "failed"
_WHEN_FAILED = {
    CHECKS: "GitHub fails to give the checks of some pull requests, so those are not Ready.",
    TIMELINE: "GitHub fails to give the timelines of some items, so how long they have waited is"
    " an estimate.",
    SIZE: "GitHub fails to give the size of some pull requests, so that is unknown.",
    **dict.fromkeys(PLANNING, "GitHub fails to give the projects or fields of some issues."),
}
# Laneway adds this field to an item, to say why it cannot be stored.
SET_ASIDE = "set_aside"


def errors_at(answer: Answer, *path: str | int) -> list[Json]:
    return [error for error in answer.errors if tuple(error["path"][: len(path)]) == path]


def mark_missing_parts(item: Json | None, errors: Iterable[Json]) -> list[Json]:
    """Mark the item's optional parts that were refused or failed, and return the other errors."""
    fatal = []
    for error in errors:
        part = next((name for name in _OPTIONAL if name in error["path"]), None)
        if item and part and is_refusal(error):
            item.setdefault(REFUSED, set()).add(part)
        elif item and (failed := {CHECKS, TIMELINE, *PLANNING}.intersection(error["path"])):
            item.setdefault(FAILED, set()).update(failed)
        else:
            fatal.append(error)
    return fatal


def is_refusal(error: Json) -> bool:
    """GitHub also refuses a thing by saying that it does not exist."""
    denied = error.get("type") in ("FORBIDDEN", "INSUFFICIENT_SCOPES")
    return denied or "not accessible" in str(error.get("message")) or is_miss(error)


def is_missing(item: Json, part: str) -> bool:
    return part in (*item.get(REFUSED, ()), *item.get(FAILED, ()))


def notes_on(items: Sequence[Json]) -> Sequence[str]:
    refused = {_OPTIONAL[part] for item in items for part in item.get(REFUSED, ())}
    failed = {_WHEN_FAILED[part] for item in items for part in item.get(FAILED, ())}
    return sorted(filter(None, refused | failed))


def found(answer: Answer, name: str) -> Json | None:
    """Return the one object that was asked for, whole, or None if GitHub has none to show."""
    thing: Json | None = answer.data.get(name)
    if errors := [error for error in answer.errors if thing or not is_miss(error)]:
        raise failure(errors)
    return thing
