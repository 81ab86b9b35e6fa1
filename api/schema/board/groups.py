"""Serves the values that a facet takes, for swimlanes and filter menus."""

from enum import StrEnum

import strawberry

from api.context import Info
from api.schema.board.issues import SHOWN_STATES
from api.schema.board.pulls import PULL_STATES
from api.schema.fields import BY_REVISION, as_type
from api.schema.filters import ItemFilter, selection_of
from api.schema.teams import catalog
from model.board.card import IssueState
from model.board.facets import BY_ENUM_NAME
from model.errors import Refused
from model.items.keys import Kind, Provider
from model.store.board import groups

MOST_GROUPS = 1000


@strawberry.type
class Group:
    value: str | None = strawberry.field(description="For the filter. Null: the items with none.")
    title: str
    provider: Provider | None
    count: int


class Grouping(StrEnum):
    ASSIGNEE = "ASSIGNEE"
    AGENT = "AGENT"
    SCOPE = "SCOPE"
    LABEL = "LABEL"
    TEAM = "TEAM"
    PROJECT = "PROJECT"
    CYCLE = "CYCLE"
    PARENT = "PARENT"
    TYPE = "TYPE"
    AUTHOR = "AUTHOR"
    REVIEWER = "REVIEWER"


@strawberry.type
class Query:
    @strawberry.field(
        description="The most used values of one facet. `search` keeps those whose title holds it."
        " `onlyFiltered` keeps those that `filter` names, if it names any of this facet.",
        metadata=BY_REVISION,
    )
    async def groups(
        self,
        info: Info,
        by: Grouping,
        filter: ItemFilter | None = None,
        kind: Kind = Kind.ISSUE,
        states: list[IssueState] | None = None,
        first: int = 100,
        search: str = "",
        only_filtered: bool = False,
    ) -> list[Group]:
        if not 1 <= first <= MOST_GROUPS:
            raise Refused(f"`first` must be from 1 to {MOST_GROUPS}")
        found = await info.context.read(
            groups.groups,
            BY_ENUM_NAME[by],
            await selection_of(info.context, filter, kind),
            states or (SHOWN_STATES if kind is Kind.ISSUE else PULL_STATES),
            first=first,
            search=search.strip(),
            only_filtered=only_filtered,
        )
        return as_type(
            await catalog.labelled(info.context, found) if by is Grouping.TEAM else found
        )
