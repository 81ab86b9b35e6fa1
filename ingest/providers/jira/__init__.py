"""Mirrors Jira: Cloud and Data Center."""

from ingest.plugin import CredentialKind, Plugin, Question
from ingest.providers.jira import webhook
from ingest.providers.jira.client import JiraClient
from ingest.providers.jira.hooks import JiraHooks
from ingest.providers.jira.pipeline import PIPELINE
from ingest.providers.jira.settings import URL_SHAPES, JiraSettings, parse_project
from ingest.providers.jira.translate import stage_of
from model.items.keys import Provider

_ON_CLOUD = (Question("email", "The account's e-mail address"), Question("api_token", "API token"))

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
    site_question=Question("url", "Jira's address, such as https://acme.atlassian.net"),
    credential_kinds=(
        CredentialKind("Cloud: a classic API token", _ON_CLOUD),
        CredentialKind(
            "Cloud: a token with the scopes read:jira-work and read:jira-user",
            (
                Question(
                    "api_url", "The API's address, https://api.atlassian.com/ex/jira/CLOUD_ID"
                ),
                *_ON_CLOUD,
            ),
        ),
        CredentialKind("Data Center: a personal access token", (Question("api_token", "Token"),)),
    ),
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
