"""Manages Jira's admin hooks, which hear of the whole site.

Data Center 10 moved them, and changed their shape. Earlier versions have Cloud's.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from yarl import URL

from ingest.errors import Forbidden, UnexpectedReply
from ingest.providers.jira.custom_fields import custom_fields_in
from ingest.providers.jira.responses import PARSER
from ingest.providers.jira.rest import authorization
from ingest.providers.jira.settings import JiraSettings
from ingest.transport.credentials import Fixed
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, objects, text_at
from ingest.transport.reply import Reply
from ingest.webhooks.install.hook_api import Endpoint, Hook, HookListing
from ingest.webhooks.install.http import HookHttp, id_in
from model.items.keys import ScopeName
from model.webhooks.hook import Target

_EVENTS = (
    "jira:issue_created",
    "jira:issue_updated",
    "jira:issue_deleted",
    "comment_created",
    "comment_updated",
    "issuelink_created",
    "issuelink_deleted",
    "project_updated",
    "project_deleted",
)
_SPRINT_EVENTS = ("sprint_updated", "sprint_started", "sprint_closed", "sprint_deleted")
_CLOUD_PATH = "rest/webhooks/1.0/webhook"
_VERSION_10_PATH = "rest/jira-webhook/1.0/webhooks"
_MAY_NOT_SIGN = (
    "Data Center before 10 may not sign deliveries; if Laneway refuses them, delete the hook and"
    " set no secret"
)


class JiraHooks:
    def __init__(self, settings: JiraSettings, http_context: HttpContext) -> None:
        headers = {"Authorization": authorization(settings), "Accept": "application/json"}
        self._http = HookHttp(
            http_context,
            replace(PARSER, raise_for_error=_raise_for_error),
            Fixed(headers),
            settings,
        )
        self._settings = settings
        self._root = URL(settings.root_url)
        # The listing, which comes before any write, finds out both.
        self._path = _CLOUD_PATH
        self._events: tuple[str, ...] = _EVENTS

    async def targets(self, scope: ScopeName) -> Sequence[Target]:
        return [Target("site", self._settings.item_host)]

    async def listing(self, target: Target) -> HookListing:
        self._events = _EVENTS + (_SPRINT_EVENTS if await self._has_sprints() else ())
        if self._settings.cloud:
            return HookListing(await self._hooks(_CLOUD_PATH))
        with suppress(Forbidden):
            return HookListing(await self._hooks(_VERSION_10_PATH))
        return HookListing(await self._hooks(_CLOUD_PATH), notes=[_MAY_NOT_SIGN])

    async def create(self, target: Target, endpoint: Endpoint) -> str:
        body = self._hook_body(endpoint, {})
        return _id((await self._http.write("POST", self._root / self._path, body)).json)

    async def update(
        self, target: Target, hook: Hook, endpoint: Endpoint, *, new_secret: bool
    ) -> str:
        body = self._hook_body(endpoint, hook.raw)
        await self._http.write("PUT", self._root / self._path / hook.id, body)
        return hook.id

    def permission(self, target: Target) -> str:
        token = ", with a classic API token" if self._settings.cloud else ""
        return f"the global permission to administer Jira{token}"

    async def _has_sprints(self) -> bool:
        """Say whether the site has Jira Software, without which it knows no sprint events."""
        try:
            reply = await self._http.send("GET", URL(self._settings.rest_url) / "field")
        except Forbidden:
            return False
        return bool(custom_fields_in(reply.json, cloud=self._settings.cloud).sprints)

    async def _hooks(self, path: str) -> list[Hook]:
        rows = (await self._http.send("GET", self._root / path)).json
        if not isinstance(rows, list):
            raise UnexpectedReply("Jira sent no list of hooks")
        self._path = path
        return [_hook(row, self._events) for row in objects(rows)]

    def _hook_body(self, endpoint: Endpoint, former: Json) -> Json:
        """Keep the hook's name and JQL filter, since an update replaces the whole hook."""
        common = {
            "name": former.get("name") or "Laneway",
            "url": endpoint.url,
            "events": sorted({*self._events, *(former.get("events") or ())}),
        }
        if self._path == _CLOUD_PATH:
            own = {"enabled": True, "excludeBody": False, "secret": endpoint.secret}
            return common | own | {"filters": former.get("filters") or {}}
        ours = {"EXCLUDE_BODY": "false", "SECRET": endpoint.secret}
        kept = {name: former[name] for name in ("id", "sslVerificationRequired") if name in former}
        configuration = (former.get("configuration") or {}) | ours
        return common | kept | {"active": True, "configuration": configuration}


def _raise_for_error(reply: Reply) -> None:
    """Read a 401 as a lack of admin rights, since the installer has just tried the credential."""
    if reply.status == 401:
        raise Forbidden("HTTP 401")
    PARSER.raise_for_error(reply)


def _id(raw: Json) -> str:
    """Return a hook's id, which Cloud gives only as the end of its address."""
    address = text_at(raw, "self")
    return address.rpartition("/")[2] if address else id_in(raw)


def _hook(raw: Json, events: Sequence[str]) -> Hook:
    excluded = raw.get("excludeBody") or dig(raw, "configuration", "EXCLUDE_BODY") in (True, "true")
    return Hook(
        id=_id(raw),
        url=text_at(raw, "url") or "",
        active=bool(raw.get("enabled", raw.get("active", True))),
        missing_events=[each for each in events if each not in (raw.get("events") or ())],
        faults=["it sends no body"] if excluded else [],
        lacks_secret=raw.get("isSigned") is False,
        raw=raw,
    )
