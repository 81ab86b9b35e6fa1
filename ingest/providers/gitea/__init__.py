"""Mirrors Gitea, and Forgejo, which shares its API."""

from ingest.plugin import CredentialKind, Plugin, Question
from ingest.providers.gitea import webhook
from ingest.providers.gitea.body_links import resolve_link
from ingest.providers.gitea.client import GiteaClient
from ingest.providers.gitea.hooks import GiteaHooks
from ingest.providers.gitea.pipeline import PIPELINE
from ingest.providers.gitea.settings import GiteaSettings, parse_repository
from model.items.keys import Provider
from model.items.references import NUMBER, OWNER_AND_NAME, UrlShape

PLUGIN = Plugin(
    provider=Provider.GITEA,
    title="Gitea",
    settings_type=GiteaSettings,
    connect=GiteaClient,
    pipeline=PIPELINE,
    query_version=3,
    existence_check_size=50_000,
    sigils=frozenset({"#"}),
    url_shapes=(
        UrlShape(rf"/(?P<repo>{OWNER_AND_NAME})/pulls/(?P<number>{NUMBER})", "#", pull=True),
        UrlShape(rf"/(?P<repo>{OWNER_AND_NAME})/issues/(?P<number>{NUMBER})", "#"),
    ),
    resolve_link=resolve_link,
    site_question=Question("url", "Gitea's address, such as https://git.example.com"),
    credential_kinds=(
        CredentialKind(
            "a token with the scopes read:repository, read:issue and read:user",
            (Question("token", "Token"),),
        ),
    ),
    scope_setting="forge_gitea_repos",
    scope_noun="repository",
    scope_example="acme/shop",
    parse_scope=parse_repository,
    verify=webhook.verify,
    parse=webhook.parse,
    hooks=GiteaHooks,
    webhook_events=tuple(webhook.EVENTS.values()),
)
