"""Manages Linear's hooks: one for all public teams, and one for each other team."""

from collections.abc import Sequence

from gql import GraphQLRequest, gql

from ingest.errors import Forbidden, ProviderError, UnexpectedReply
from ingest.providers.linear.responses import PARSER
from ingest.providers.linear.settings import LinearSettings
from ingest.transport.credentials import Fixed
from ingest.transport.graphql import GraphQL, connection_in
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, nodes, text_at
from ingest.transport.nested import complete
from ingest.webhooks.install.hook_api import Endpoint, Hook, HookListing
from ingest.webhooks.install.http import HookHttp, id_in
from model.items.keys import ScopeName
from model.webhooks.hook import Target

TEAMS = gql("""
query TeamVisibilities($after: String) {
  teams(first: 250, after: $after) {
    nodes { id key visibility }
    pageInfo { hasNextPage endCursor }
  }
}
""")
WEBHOOKS = gql("""
query Webhooks($after: String) {
  webhooks(first: 100, after: $after) {
    nodes { id url enabled resourceTypes allPublicTeams team { key } }
    pageInfo { hasNextPage endCursor }
  }
}
""")
CREATE = gql("""
mutation CreateWebhook($input: WebhookCreateInput!) {
  webhookCreate(input: $input) { success webhook { id } }
}
""")
UPDATE = gql("""
mutation UpdateWebhook($id: String!, $input: WebhookUpdateInput!) {
  webhookUpdate(id: $id, input: $input) { success webhook { id } }
}
""")

_RESOURCES = ("Issue", "Attachment", "IssueLabel", "Comment", "Cycle", "Project")
_PUBLIC = Target("workspace", "(all public teams)")


class LinearHooks:
    def __init__(self, settings: LinearSettings, http_context: HttpContext) -> None:
        key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
        http = HookHttp(http_context, PARSER, Fixed({"Authorization": key}), settings)
        self._api = GraphQL(http, str(settings.api_url))
        self._is_app = not key
        self._teams: list[Json] | None = None

    async def targets(self, scope: ScopeName) -> Sequence[Target]:
        if self._is_app:
            return [_PUBLIC]
        if self._teams is None:
            self._teams = await self._every(TEAMS, "teams")
        for team in self._teams:
            key = team["key"].upper()
            if team["id"] == scope.provider_id or (not scope.provider_id and key == scope.repo):
                return [_PUBLIC if team["visibility"] == "public" else Target("team", key)]
        raise ProviderError("not found; check the name, and the credential's access")

    async def listing(self, target: Target) -> HookListing:
        if self._is_app:
            raise Forbidden("an OAuth app cannot manage webhooks")
        rows = await self._every(WEBHOOKS, "webhooks")
        return HookListing([_hook(row) for row in rows if _target(row) == target])

    async def create(self, target: Target, endpoint: Endpoint) -> str:
        teams = {"allPublicTeams": True} if target == _PUBLIC else {"teamId": self._id_of(target)}
        wanted = _hook_input(endpoint, _RESOURCES) | teams | {"label": "Laneway"}
        answer = await self._api.execute(CREATE, input=wanted)
        return _saved(answer.data.get("webhookCreate"))

    async def update(
        self, target: Target, hook: Hook, endpoint: Endpoint, *, new_secret: bool
    ) -> str:
        wanted = _hook_input(endpoint, [*hook.raw["resourceTypes"], *hook.missing_events])
        answer = await self._api.execute(UPDATE, id=hook.id, input=wanted)
        return _saved(answer.data.get("webhookUpdate"))

    def permission(self, target: Target) -> str:
        return "a workspace admin's key, with the Admin permission, in LINEAR_API_KEY"

    def _id_of(self, team: Target) -> str:
        return next(id_in(each) for each in self._teams or () if each["key"].upper() == team.name)

    async def _every(self, query: GraphQLRequest, name: str) -> list[Json]:
        async def after(cursor: str | None) -> Json:
            return connection_in((await self._api.execute(query, after=cursor)).data, name)

        await complete(connection := await after(None), after)
        return nodes(connection)


def _hook_input(endpoint: Endpoint, resources: Sequence[str]) -> Json:
    return {
        "url": endpoint.url,
        "secret": endpoint.secret,
        "enabled": True,
        "resourceTypes": list(resources),
    }


def _saved(payload: Json | None) -> str:
    if not dig(payload, "success"):
        raise UnexpectedReply("Linear did not save the webhook")
    return id_in(dig(payload, "webhook"))


def _target(raw: Json) -> Target:
    if raw["allPublicTeams"]:
        return _PUBLIC
    return Target("team", (text_at(raw, "team", "key") or "").upper())


def _hook(raw: Json) -> Hook:
    return Hook(
        id=id_in(raw),
        url=text_at(raw, "url") or "",
        active=raw["enabled"],
        missing_events=[each for each in _RESOURCES if each not in raw["resourceTypes"]],
        raw=raw,
    )
