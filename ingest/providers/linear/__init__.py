"""Mirrors Linear."""

from ingest.plugin import CredentialKind, Plugin, Question
from ingest.providers.linear import webhook
from ingest.providers.linear.client import LinearClient
from ingest.providers.linear.hooks import LinearHooks
from ingest.providers.linear.pipeline import PIPELINE
from ingest.providers.linear.settings import LinearSettings, parse_team, workspace_in
from ingest.providers.linear.translate import stage_of
from model.items.keys import Provider
from model.items.references import NUMBER, PREFIX, UrlShape

PLUGIN = Plugin(
    provider=Provider.LINEAR,
    title="Linear",
    settings_type=LinearSettings,
    connect=LinearClient,
    pipeline=PIPELINE,
    query_version=3,
    sigils=frozenset({"-"}),
    url_shapes=(
        UrlShape(
            rf"(?:/(?P<workspace>[^/\x00-\x20]+))?/issue/(?P<repo>{PREFIX})-(?P<number>{NUMBER})",
            "-",
        ),
    ),
    leaves_out_backlog=True,
    members="a member of the workspace",
    has_statuses=True,
    stage_of=lambda status: stage_of(status.type),
    credential_kinds=(
        CredentialKind("a personal API key that may read", (Question("api_key", "API key"),)),
        CredentialKind(
            "an OAuth app with client credentials enabled",
            (Question("client_id", "Client id"), Question("client_secret", "Client secret")),
        ),
    ),
    scope_setting="forge_linear_teams",
    scope_noun="team",
    scope_example="RIG",
    parse_scope=parse_team,
    workspace_in=workspace_in,
    verify=webhook.verify,
    parse=webhook.parse,
    hooks=LinearHooks,
    webhook_events=(
        "Issues",
        "Issue attachments",
        "Issue labels",
        "Comments",
        "Cycles",
        "Projects",
    ),
)
