"""Manages Gitea's hooks: an organisation's, or a repository's."""

from collections.abc import Sequence

from yarl import URL

from ingest.providers.gitea.responses import PARSER
from ingest.providers.gitea.rest import MOST_PER_PAGE
from ingest.providers.gitea.settings import GiteaSettings
from ingest.providers.gitea.webhook import EVENTS
from ingest.transport.credentials import Fixed
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, text_at
from ingest.webhooks.install.hook_api import Endpoint, Hook, Listing
from ingest.webhooks.install.http import HookHttp, id_in
from model.items.keys import ScopeName
from model.webhooks.hook import Target

_ORGANISATION = "organisation"
# An update that leaves these out clears them.
_KEPT = ("branch_filter", "authorization_header")


class GiteaHooks:
    def __init__(self, settings: GiteaSettings, http_context: HttpContext) -> None:
        token = settings.token.get_secret_value().strip() if settings.token else ""
        self._http = HookHttp(
            http_context, PARSER, Fixed({"Authorization": f"token {token}"}), settings
        )
        self._root = URL(settings.rest_url)

    async def targets(self, scope: ScopeName) -> Sequence[Target]:
        owner, _, name = scope.repo.partition("/")
        organisation = Target(_ORGANISATION, owner)
        return [organisation] if name == "*" else [organisation, Target("repository", scope.repo)]

    async def listing(self, target: Target) -> Listing:
        rows = await self._http.every(self._url(target), limit=MOST_PER_PAGE)
        return Listing(list(map(_hook, rows)))

    async def create(self, target: Target, endpoint: Endpoint) -> str:
        return await self._add(target, _hook_body(endpoint, {}))

    async def update(
        self, target: Target, hook: Hook, endpoint: Endpoint, *, new_secret: bool
    ) -> str:
        """Gitea ignores the secret in an update, so a new one takes a new hook.

        The old hook goes first: a failure between the two steps then leaves no duplicate.
        """
        body, url = _hook_body(endpoint, hook.raw), self._url(target) / hook.id
        if new_secret:
            await self._http.write("DELETE", url)
            return await self._add(target, body)
        await self._http.write("PATCH", url, body)
        return hook.id

    def permission(self, target: Target) -> str:
        if target.kind == _ORGANISATION:
            return "an owner's token with the scope write:organization"
        return "an administrator's token with the scope write:repository"

    async def _add(self, target: Target, body: Json) -> str:
        reply = await self._http.write("POST", self._url(target), body | {"type": "gitea"})
        return id_in(reply.json)

    def _url(self, target: Target) -> URL:
        kind = "orgs" if target.kind == _ORGANISATION else "repos"
        return self._root / kind / target.name / "hooks"


def _hook_body(endpoint: Endpoint, former: Json) -> Json:
    return {name: former[name] for name in _KEPT if name in former} | {
        "active": True,
        "events": sorted({*EVENTS, *(former.get("events") or ())}),
        "config": {"url": endpoint.url, "content_type": "json", "secret": endpoint.secret},
    }


def _hook(raw: Json) -> Hook:
    return Hook(
        id=id_in(raw),
        url=text_at(raw, "config", "url") or "",
        active=bool(raw.get("active")),
        missing_events=[each for each in EVENTS if each not in (raw.get("events") or ())],
        faults=[] if text_at(raw, "config", "content_type") == "json" else ["it sends forms"],
        secret_is_fixed=True,
        raw=raw,
    )
