"""Mirrors GitLab: gitlab.com and self-managed."""

from ingest.plugin import CredentialKind, Plugin, Question
from ingest.providers.gitlab import webhook
from ingest.providers.gitlab.body_links import resolve_link
from ingest.providers.gitlab.client import GitLabClient
from ingest.providers.gitlab.hooks import GitLabHooks
from ingest.providers.gitlab.pipeline import PIPELINE
from ingest.providers.gitlab.settings import URL_SHAPES, GitLabSettings, parse_project
from model.items.keys import Provider

PLUGIN = Plugin(
    provider=Provider.GITLAB,
    title="GitLab",
    settings_type=GitLabSettings,
    connect=GitLabClient,
    pipeline=PIPELINE,
    query_version=4,
    existence_check_size=50_000,
    sigils=frozenset({"#", "!"}),
    url_shapes=URL_SHAPES,
    resolve_link=resolve_link,
    site_question=Question("url", "GitLab's address"),
    credential_kinds=(
        CredentialKind(
            "an access token with the scope read_api and the role Reporter",
            (Question("token", "Token"),),
        ),
    ),
    scope_setting="forge_gitlab_projects",
    scope_noun="project",
    scope_example="acme/platform/api",
    parse_scope=parse_project,
    verify=webhook.verify,
    parse=webhook.parse,
    hooks=GitLabHooks,
    webhook_events=(
        "Issue events",
        "Confidential issue events",
        "Merge request events",
        "Comments",
        "Pipeline events",
    ),
)
