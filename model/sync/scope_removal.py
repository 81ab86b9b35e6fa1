"""Decides whether a scope may be removed."""

from dataclasses import dataclass
from uuid import UUID

from model.sync.scope import Connection


@dataclass(frozen=True, slots=True, kw_only=True)
class LeavingScope:
    """`successor_id` is the same team or repository, enabled on another connection."""

    id: UUID
    connection: Connection
    repo: str
    former_repos: list[str]
    workspaces: list[str]
    enabled: bool
    sweeping: bool
    successor_id: UUID | None
    successor_connection_id: UUID


@dataclass(frozen=True, slots=True)
class Removal:
    """This counts what removing a scope with its items deletes."""

    enabled: bool
    scopes_under: int
    items: int
    local_moves: int
    links: int
    jobs: int
    open_jobs: int


@dataclass(frozen=True, slots=True)
class Losses:
    """This counts what a removal deletes and no sweep restores."""

    local_moves: int
    links: int
    jobs: int


def why_not_remove(
    scope: LeavingScope, removal: Removal, *, with_items: bool, at_most: Losses | None
) -> str | None:
    if removal.items and not with_items:
        instead = "disable it instead" if scope.enabled else "leave it disabled instead"
        return (
            f"{scope.repo} has items, on the board or archived; {instead}, or delete them with it:"
            " `withItems: true`"
        )
    if scope.sweeping and not with_items:
        return f"{scope.repo} is being read right now; try again in a moment"
    if removal.open_jobs:
        return (
            f"{scope.repo} cannot be removed while an agent's job is open"
            f" ({removal.open_jobs} now); cancel each on the Agents page, or let it finish"
        )
    if at_most and (
        removal.local_moves > at_most.local_moves
        or removal.links > at_most.links
        or removal.jobs > at_most.jobs
    ):
        return (
            f"{scope.repo} has more local moves, links or jobs than were counted, so nothing was"
            " removed; check the new counts"
        )
    return None
