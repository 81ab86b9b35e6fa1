"""Mirrors Jira: Cloud and Data Center."""

from ingest.plugin import Plugin
from ingest.providers.jira import webhook
from ingest.providers.jira.client import JiraClient
from ingest.providers.jira.hooks import JiraHooks
from ingest.providers.jira.pipeline import PIPELINE
from ingest.providers.jira.settings import URL_SHAPES, JiraSettings, parse_project
from ingest.providers.jira.translate import stage_of
from model.items.keys import Provider

PLUGIN = Plugin(
    provider=Provider.JIRA,
    title="Jira",
    settings_type=JiraSettings,
    connect=JiraClient,
    pipeline=PIPELINE,
    query_version=3,
    sigils=frozenset({"-"}),
    url_shapes=URL_SHAPES,
    leaves_out_backlog=True,
    members="a member of the project",
    has_statuses=True,
    stage_of=stage_of,
    scope_setting="forge_jira_projects",
    scope_noun="project",
    scope_example="PAY",
    parse_scope=parse_project,
    verify=webhook.verify,
    parse=webhook.parse,
    hooks=JiraHooks,
    webhook_events=(
        "Issue: created, updated, deleted",
        "Comment: created, updated",
        "Issue link: created, deleted",
        "Project: updated, deleted",
        "Sprint (with Jira Software): updated, started, closed, deleted",
    ),
)
