"""Declares what Cloud and Data Center each do their own way: listing and fetching issues."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from ingest.providers.jira.rest import NotFound, Rest
from ingest.transport.json_fields import Json
from model.items.keys import Handle, ScopeName
from model.sync.walk import Position

FIELDS = (
    "summary",
    "description",
    "project",
    "status",
    "resolution",
    "priority",
    "labels",
    "assignee",
    "creator",
    "issuelinks",
    "security",
    "issuerestriction",
    "created",
    "updated",
    "resolutiondate",
    "statuscategorychangedate",
    "archiveddate",
    "issuetype",
    "parent",
    "duedate",
)
KEY_FIELDS = ("key",)
# These are enough to say which issue it is, where, and whether it has changed.
NAMING_FIELDS = ("project", "updated")


def is_whole(fields: Sequence[str]) -> bool:
    return fields not in (KEY_FIELDS, NAMING_FIELDS)


@dataclass(frozen=True, slots=True, kw_only=True)
class Listed:
    issues: list[Json]
    as_of: datetime
    more: bool
    cursor: str | None
    notes: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Fetched:
    """`errors`, by id, are passing failures. `hidden` are those that the account may not see.

    An issue that is in no part was not found.
    """

    issues: list[Json]
    errors: Mapping[str, str] = field(default_factory=dict)
    hidden: Collection[Handle] = ()


class Edition(Protocol):
    """Whole issues come with a `changelog` that holds every change of status and of labels."""

    async def search(
        self, jql: str, position: Position, size: int, fields: Sequence[str]
    ) -> Listed: ...

    async def fetch(self, handles: Sequence[Handle], fields: Sequence[str]) -> Fetched: ...

    async def named(self, jql: str, most: int) -> Listed:
        """List about `most` issues at most, of any projects, with `NAMING_FIELDS`."""
        ...

    async def existing(self, handles: Sequence[Handle]) -> list[Json]:
        """Return the issues that exist, with `NAMING_FIELDS`."""
        ...

    async def every_project(self) -> list[Json]: ...

    async def projects(self, scopes: Sequence[ScopeName]) -> list[Json]:
        """List the projects that the account can browse, maybe more. Former keys find none."""
        ...


async def one_issue(rest: Rest, handle: Handle, fields: Sequence[str]) -> Json | None:
    """Read an issue live, unlike a search. A former key finds it under its new one.

    Raise `Denied` where Data Center keeps the issue from the account.
    """
    expand = {"expand": "changelog"} if is_whole(fields) else {}
    try:
        issue: Json = await rest.get(f"issue/{handle.id_or_key}", fields=",".join(fields), **expand)
    except NotFound:
        return None
    return issue
