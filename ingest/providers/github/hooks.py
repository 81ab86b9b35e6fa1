"""Manages GitHub's hooks: an organisation's, a repository's, or the one that an App has."""

from collections.abc import Collection, Sequence

from yarl import URL

from ingest.errors import Forbidden
from ingest.providers.github.access import AppKey
from ingest.providers.github.responses import new_parser
from ingest.providers.github.settings import GitHubSettings
from ingest.transport.credentials import Fixed
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, text_at
from ingest.webhooks.install.hook_api import Endpoint, Hook, HookApi, HookListing
from ingest.webhooks.install.http import HookHttp, id_in
from model.items.keys import ScopeName
from model.webhooks.hook import Target

# This maps each event's name in the API to its label in the hook's form.
EVENTS = {
    "check_run": "Check runs",
    "check_suite": "Check suites",
    "issue_comment": "Issue comments",
    "issue_dependencies": "Issue dependencies",
    "issues": "Issues",
    "label": "Labels",
    "milestone": "Milestones",
    "pull_request_review_comment": "Pull request review comments",
    "pull_request_review_thread": "Pull request review threads",
    "pull_request_review": "Pull request reviews",
    "pull_request": "Pull requests",
    "repository": "Repositories",
    "status": "Statuses",
    "sub_issues": "Sub issues",
}
# A repository's hook cannot have these, and an App's only if the App may read projects.
_PROJECT_EVENTS = {"projects_v2_item": "Projects v2 items", "projects_v2": "Projects v2"}

_ORGANISATION = "organisation"


def connect(settings: GitHubSettings, http_context: HttpContext) -> HookApi:
    if settings.app_id and settings.app_private_key:
        id = settings.app_id.get_secret_value().strip()
        key = AppKey(id, settings.app_private_key.get_secret_value())
        return AppHook(settings, HookHttp(http_context, new_parser(), key, settings))
    token = settings.token.get_secret_value().strip() if settings.token else ""
    credential = Fixed({"Authorization": f"Bearer {token}"})
    return OwnerHooks(settings, HookHttp(http_context, new_parser(), credential, settings))


class OwnerHooks:
    def __init__(self, settings: GitHubSettings, http: HookHttp) -> None:
        self._settings = settings
        self._http = http

    async def targets(self, scope: ScopeName) -> Sequence[Target]:
        owner, _, name = scope.repo.partition("/")
        organisation = Target(_ORGANISATION, owner)
        return [organisation] if name == "*" else [organisation, Target("repository", scope.repo)]

    async def listing(self, target: Target) -> HookListing:
        rows = await self._http.every(self._url(target), per_page=100)
        return HookListing([self._hook(target, row) for row in rows])

    async def create(self, target: Target, endpoint: Endpoint) -> str:
        events = _missing(self._settings, (), projects=target.kind == _ORGANISATION)
        body = {"name": "web", "active": True, "events": events, "config": _config(endpoint)}
        return id_in((await self._http.write("POST", self._url(target), body)).json)

    async def update(
        self, target: Target, hook: Hook, endpoint: Endpoint, *, new_secret: bool
    ) -> str:
        """Always send the secret, since GitHub removes one that an update leaves out."""
        body = {
            "active": True,
            "events": [*hook.raw["events"], *hook.missing_events],
            "config": hook.raw["config"] | _config(endpoint),
        }
        await self._http.write("PATCH", self._url(target) / hook.id, body)
        return hook.id

    def permission(self, target: Target) -> str:
        if target.kind == _ORGANISATION:
            return "an owner's token with admin:org_hook, or write access to its Webhooks"
        return "an admin's token with admin:repo_hook, or write access to its Webhooks"

    def _url(self, target: Target) -> URL:
        kind = "orgs" if target.kind == _ORGANISATION else "repos"
        return self._settings.rest_url / kind / target.name / "hooks"

    def _hook(self, target: Target, raw: Json) -> Hook:
        projects = target.kind == _ORGANISATION
        return Hook(
            id=id_in(raw),
            url=text_at(raw, "config", "url") or "",
            active=bool(raw.get("active")),
            missing_events=_missing(self._settings, raw["events"], projects=projects),
            faults=_faults(raw["config"]),
            lacks_secret=not text_at(raw, "config", "secret"),
            raw=raw,
        )


class AppHook:
    """It hears of every repository that the App is installed on. No API sets its events."""

    _TARGET = Target("GitHub", "App")
    _ID = "app"

    def __init__(self, settings: GitHubSettings, http: HookHttp) -> None:
        self._settings = settings
        self._http = http
        self._url = settings.rest_url / "app/hook/config"

    async def targets(self, scope: ScopeName) -> Sequence[Target]:
        return [self._TARGET]

    async def listing(self, target: Target) -> HookListing:
        if target != self._TARGET:
            raise Forbidden("an App manages only its own hook")
        config = await self._http.one(self._url)
        app = await self._http.one(self._settings.rest_url / "app")
        by_hand = []
        projects = bool(text_at(app, "permissions", "organization_projects"))
        if missing := _missing(self._settings, app["events"], projects=projects):
            titles = "; ".join((EVENTS | _PROJECT_EVENTS)[each] for each in missing)
            by_hand.append(f"under the App's Permissions & events, subscribe to: {titles}")
        if not (url := text_at(config, "url")):
            return HookListing([], by_hand=by_hand)
        hook = Hook(
            id=self._ID, url=url, faults=_faults(config), lacks_secret=not config.get("secret")
        )
        return HookListing([hook], full=True, by_hand=by_hand)

    async def create(self, target: Target, endpoint: Endpoint) -> str:
        await self._http.write("PATCH", self._url, _config(endpoint))
        return self._ID

    async def update(
        self, target: Target, hook: Hook, endpoint: Endpoint, *, new_secret: bool
    ) -> str:
        return await self.create(target, endpoint)

    def permission(self, target: Target) -> str:
        return "the webhook to be marked Active in the App's settings"


def _config(endpoint: Endpoint) -> Json:
    return {"url": endpoint.url, "content_type": "json", "secret": endpoint.secret}


def _faults(config: Json) -> list[str]:
    return [] if config.get("content_type") == "json" else ["it sends forms"]


def _missing(settings: GitHubSettings, events: Collection[str], *, projects: bool) -> list[str]:
    """List the events to add. An Enterprise Server may be too old to take the newest."""
    wanted = [*EVENTS, *(_PROJECT_EVENTS if projects else ())]
    newest = {"issue_dependencies", "sub_issues", *_PROJECT_EVENTS}
    unwanted = newest if settings.enterprise_server else set()
    return [] if "*" in events else [each for each in wanted if each not in {*events, *unwanted}]
