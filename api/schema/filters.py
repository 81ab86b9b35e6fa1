"""Declares the filter that every view takes, and turns it into a `Selection`."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any
from uuid import UUID

import strawberry

from api.context import Context
from api.schema import refs
from model.board.facets import FACETS
from model.errors import Refused
from model.items.keys import Kind, Provider
from model.items.references import ItemUrls
from model.services.teams import lookup
from model.store.board import people
from model.store.board.selection import Selection
from model.store.db.transaction import Transaction

MOST_VALUES = 250
LONGEST_SEARCH = 500
# A parent that is not mirrored has no children here, so it stands for an id that none has.
NO_ITEM = str(UUID(int=0))
_LIMITED_FIELDS = [facet.filter_field for name, facet in FACETS.items() if name != "provider"]


@strawberry.enum(name="Facet")
class FacetName(StrEnum):
    ASSIGNEE = "ASSIGNEE"
    AGENT = "AGENT"
    LABEL = "LABEL"
    TEAM = "TEAM"
    PROJECT = "PROJECT"
    CYCLE = "CYCLE"
    PARENT = "PARENT"
    TYPE = "TYPE"
    AUTHOR = "AUTHOR"
    REVIEWER = "REVIEWER"


@strawberry.input(description="Fields combine with AND, the values of one field with OR.")
class ItemFilter:
    providers: list[Provider] | None = None
    repos: list[str] | None = None
    teams: list[strawberry.ID] | None = strawberry.field(
        default=None, description="Ids or keys. Those of a merged team stand for its survivor."
    )
    labels: list[str] | None = None
    assignees: list[str] | None = strawberry.field(
        default=None, description="Names, identities or emails. Each stands for its aliases too."
    )
    agents: list[str] | None = strawberry.field(
        default=None, description="The agent of the card's job, or the one that wrote the item."
    )
    projects: list[str] | None = strawberry.field(default=None, description="Names.")
    cycles: list[str] | None = strawberry.field(
        default=None, description='Names, or "current" for each scope\'s own.'
    )
    parents: list[str] | None = strawberry.field(default=None, description="Ids, keys or URLs.")
    types: list[str] | None = None
    authors: list[str] | None = strawberry.field(
        default=None, description="As `assignees`. An issue has those of its pull requests."
    )
    reviewers: list[str] | None = strawberry.field(
        default=None, description="As `authors`, for those whose review is awaited."
    )
    without: list[FacetName] | None = strawberry.field(
        default=None, description="Only items that have none of these."
    )
    search: str | None = strawberry.field(
        default=None, description="A key, a URL, the beginnings of words, or `parent:` and a key."
    )


async def selection_of(context: Context, filter: ItemFilter | None, kind: Kind | None) -> Selection:
    selection = await selection_as_typed(context, filter, kind)
    if selection.names_people:
        return await context.read(people.with_aliases, selection)
    return selection


async def selection_as_typed(
    context: Context, filter: ItemFilter | None, kind: Kind | None
) -> Selection:
    """Convert the filter without adding aliases. An empty list, like none, filters nothing."""
    if not filter:
        return Selection(kind)
    return Selection.of_filter(kind, await with_ids(context, filter), context.store.urls)


async def with_ids(context: Context, filter: ItemFilter) -> dict[str, Any]:
    """Check the filter, and return the fields that it sets, with its teams and parents as ids."""
    if any(len(getattr(filter, name) or ()) > MOST_VALUES for name in _LIMITED_FIELDS):
        raise Refused(f"a filter's field may have at most {MOST_VALUES} values")
    if len(search := (filter.search or "").strip()) > LONGEST_SEARCH:
        raise Refused(f"a search may be at most {LONGEST_SEARCH} characters long")
    fields = vars(filter) | {"search": search}
    if filter.teams:
        fields["teams"] = sorted(map(str, await context.read(lookup.in_filter, filter.teams)))
    if filter.parents:
        fields["parents"] = await context.read(_parent_ids, context.store.urls, filter.parents)
    return {name: value for name, value in fields.items() if value}


async def _parent_ids(tx: Transaction, urls: ItemUrls, given: Sequence[str]) -> list[str]:
    ids = []
    for text in map(str.strip, given):
        try:
            ids.append(UUID(text))
        except ValueError:
            ids += [item["id"] for item in (await refs.named_in(tx, urls, text)).items]
    return list(map(str, ids)) or [NO_ITEM]
