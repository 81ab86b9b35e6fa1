"""Assembles the GraphQL schema from each subject's queries, mutations and subscriptions."""

import strawberry
from strawberry.schema.config import StrawberryConfig
from strawberry.tools import merge_types

from api.schema.access import history, people, viewer
from api.schema.agents import queue, runners
from api.schema.board import (
    attention,
    edits,
    explain,
    groups,
    issues,
    links,
    live_reads,
    pulls,
    saved_views,
    status_rules,
    subscriptions,
)
from api.schema.events import events, timeline
from api.schema.fields import value_of
from api.schema.figures import agents, figure_items, flow, investment, theme_rules
from api.schema.ingest import data_range, pipelines, scope_removal, scopes, setup, status
from api.schema.notifications import rules as notification_rules
from api.schema.outbox import assignees, entries
from api.schema.outbox import edits as outbox_edits
from api.schema.teams import catalog, team_edits, team_figures

_QUERIES = (
    issues.Query,
    groups.Query,
    status_rules.Query,
    pulls.Query,
    attention.Query,
    events.Query,
    timeline.Query,
    live_reads.Query,
    saved_views.Query,
    assignees.Query,
    scopes.Query,
    scope_removal.Query,
    status.Query,
    data_range.Query,
    pipelines.Query,
    explain.Query,
    setup.Query,
    viewer.Query,
    people.Query,
    history.Query,
    queue.Query,
    runners.Query,
    entries.Query,
    catalog.Query,
    team_figures.Query,
    investment.Query,
    theme_rules.Query,
    flow.Query,
    agents.Query,
    figure_items.Query,
    notification_rules.Query,
)
_MUTATIONS = (
    edits.Mutation,
    status_rules.Mutation,
    links.Mutation,
    saved_views.Mutation,
    scopes.Mutation,
    scope_removal.Mutation,
    data_range.Mutation,
    pipelines.Mutation,
    team_edits.Mutation,
    theme_rules.Mutation,
    people.Mutation,
    queue.Mutation,
    runners.Mutation,
    entries.Mutation,
    outbox_edits.Mutation,
    notification_rules.Mutation,
)
_SUBSCRIPTIONS = (subscriptions.Subscription, attention.Subscription, queue.Subscription)

schema = strawberry.Schema(
    merge_types("Query", _QUERIES),
    merge_types("Mutation", _MUTATIONS),
    merge_types("Subscription", _SUBSCRIPTIONS),
    config=StrawberryConfig(default_resolver=value_of),
)
