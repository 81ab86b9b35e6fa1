"""Declares the filter that every view takes, and turns it into a `Selection`."""

from enum import StrEnum

import strawberry

from api.context import Context
from model.board.facets import BY_ENUM_NAME, FACETS
from model.errors import Refused
from model.items.keys import Kind, Provider
from model.services.teams import lookup
from model.store.board import people
from model.store.board.selection import Selection

MOST_VALUES = 250
LONGEST_SEARCH = 500


@strawberry.enum(name="Facet")
class FacetName(StrEnum):
    ASSIGNEE = "ASSIGNEE"
    AGENT = "AGENT"
    LABEL = "LABEL"
    TEAM = "TEAM"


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
    without: list[FacetName] | None = strawberry.field(
        default=None, description="Only items that have none of these."
    )
    search: str | None = strawberry.field(
        default=None, description="A key, a URL, or the beginnings of words."
    )


async def selection_of(context: Context, filter: ItemFilter | None, kind: Kind | None) -> Selection:
    selection = await selection_as_typed(context, filter, kind)
    has_assignees = selection.values_of("assignees")
    return await context.read(people.with_aliases, selection) if has_assignees else selection


async def selection_as_typed(
    context: Context, filter: ItemFilter | None, kind: Kind | None
) -> Selection:
    """Convert the filter without adding aliases. An empty list, like none, filters nothing."""
    if not filter:
        return Selection(kind)
    typed = {name: getattr(filter, facet.filter_field) or () for name, facet in FACETS.items()}
    if any(len(values) > MOST_VALUES for name, values in typed.items() if name != "provider"):
        raise Refused(f"a filter's field may have at most {MOST_VALUES} values")
    if len(search := (filter.search or "").strip()) > LONGEST_SEARCH:
        raise Refused(f"a search may be at most {LONGEST_SEARCH} characters long")
    if filter.teams:
        typed["team"] = [str(id) for id in await context.read(lookup.in_filter, filter.teams)]
    # A card holds every facet in lower case, but for its provider.
    wanted = {name: [value.strip().lower() for value in values] for name, values in typed.items()}
    wanted["provider"] = list(map(str, typed["provider"]))
    return Selection(
        kind,
        tuple((name, frozenset(values)) for name, values in wanted.items() if values),
        frozenset(BY_ENUM_NAME[name].name for name in filter.without or ()),
        search,
        urls=context.store.urls,
    )
