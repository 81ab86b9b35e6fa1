"""Mirrors GitHub: github.com, data residency and Enterprise Server."""

from ingest.plugin import CredentialKind, Plugin, Question
from ingest.providers.github import hooks, webhook
from ingest.providers.github.client import GitHubClient
from ingest.providers.github.pipeline import PIPELINE
from ingest.providers.github.settings import GitHubSettings, parse_repository
from model.items.keys import Provider
from model.items.references import NUMBER, OWNER_AND_NAME, UrlShape

PLUGIN = Plugin(
    provider=Provider.GITHUB,
    title="GitHub",
    settings_type=GitHubSettings,
    connect=GitHubClient,
    pipeline=PIPELINE,
    query_version=4,
    sigils=frozenset({"#"}),
    url_shapes=(
        UrlShape(rf"/(?P<repo>{OWNER_AND_NAME})/pull/(?P<number>{NUMBER})", "#", pull=True),
        UrlShape(rf"/(?P<repo>{OWNER_AND_NAME})/issues/(?P<number>{NUMBER})", "#"),
    ),
    site_question=Question("host", "GitHub's host"),
    credential_kinds=(
        CredentialKind(
            "a token: a classic one with the scope repo, or a fine-grained one",
            (Question("token", "Token"),),
        ),
        CredentialKind(
            "a GitHub App that is installed on each owner",
            (
                Question("app_id", "App id"),
                Question("app_private_key", "Path of the App's .pem file", from_file=True),
            ),
        ),
    ),
    scope_setting="forge_repos",
    scope_noun="repository",
    scope_example="acme/web",
    parse_scope=parse_repository,
    verify=webhook.verify,
    parse=webhook.parse,
    hooks=hooks.connect,
    webhook_events=tuple(hooks.EVENTS.values()),
)
