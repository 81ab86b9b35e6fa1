"""The GraphQL schema, by subject."""

import strawberry
from strawberry.schema.config import StrawberryConfig
from strawberry.tools import merge_types

from api.schema import (
    agents,
    board,
    data_range,
    edits,
    explain,
    links,
    live,
    pipelines,
    pulls,
    runners,
    scope_removal,
    scopes,
    setup,
    status,
    status_rules,
    team_edits,
    team_figures,
    teams,
)
from api.schema.fields import value_of

_QUERIES = (
    board.Query,
    status_rules.Query,
    pulls.Query,
    scopes.Query,
    scope_removal.Query,
    status.Query,
    data_range.Query,
    pipelines.Query,
    explain.Query,
    setup.Query,
    agents.Query,
    runners.Query,
    teams.Query,
    team_figures.Query,
)
_MUTATIONS = (
    edits.Mutation,
    status_rules.Mutation,
    links.Mutation,
    scopes.Mutation,
    scope_removal.Mutation,
    data_range.Mutation,
    pipelines.Mutation,
    team_edits.Mutation,
    agents.Mutation,
    runners.Mutation,
)
_SUBSCRIPTIONS = (live.Subscription, agents.Subscription)

schema = strawberry.Schema(
    merge_types("Query", _QUERIES),
    merge_types("Mutation", _MUTATIONS),
    merge_types("Subscription", _SUBSCRIPTIONS),
    config=StrawberryConfig(default_resolver=value_of),
)
