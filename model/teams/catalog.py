"""Describes teams, their members and what they own, as one import saw them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from model.items.item import Person, Project


class Held(StrEnum):
    PROJECT_KEY = "PROJECT_KEY"
    PROJECT = "PROJECT"
    REPO = "REPO"


@dataclass(frozen=True, slots=True, order=True)
class Holding:
    """`target` is a `Project.id`, or a repository's path in lower case.

    Of the teams that hold one target, a greater `strength` is the better claim: a deeper group,
    a stronger permission.
    """

    kind: Held
    target: str
    strength: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class ObservedTeam:
    """`members` or `holdings` is None where the credential may not read it.

    `provider_id` matches `ItemSnapshot.native_team_id`, and `project_keys` match `Project.key`.
    """

    provider_id: str
    key: str
    name: str
    description: str = ""
    project_keys: tuple[str, ...] = ()
    members: tuple[Person, ...] | None = None
    holdings: tuple[Holding, ...] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Catalog:
    """Unless `complete`, a team that it lacks may still exist. `notes` say what was skipped."""

    teams: tuple[ObservedTeam, ...] = ()
    projects: tuple[Project, ...] = ()
    complete: bool = True
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class LastImport:
    """This is the last import that ended well. `error` is that of a later one."""

    began_at: datetime
    read_number: int
    scopes: Collection[str]
    complete: bool
    error: str | None
