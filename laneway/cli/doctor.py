"""`laneway doctor` tries everything, stores no scope and no item, and names each fix."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from yarl import URL

from api.auth.oidc_settings import CALLBACK_PATH
from ingest.context import ConnectionContext
from ingest.errors import ProviderError
from ingest.providers import PLUGINS
from ingest.source import Advisor, Forge
from ingest.sweeps.identify import ScopeFinder
from ingest.sweeps.scheduler import SweepScheduler
from ingest.transport.rate_gate import spending
from laneway.cli.checklist import NOT_FOUND, Checklist, scopes_under
from laneway.cli.flags import MirrorFlags, settings_from
from laneway.cli.running import run
from laneway.settings import Settings, connections_of, destinations_of
from laneway.settings.oidc import NOBODY_ADMITTED
from laneway.wiring import ConnectionConfig, Laneway, why_no_tenant
from migrations import LATEST
from model.access.exposure import why_locked
from model.errors import Refused
from model.items.keys import ScopeName
from model.program import PROGRAM
from model.services.access import is_guarded
from model.store.access import exposure, tenants
from model.sync.budget import Urgency
from model.sync.walk import Position, Window

SAMPLED = 5
# Past this many, scopes are only looked up, and in bulk: reading each would spend the budget.
MOST_READ = 20


def doctor(
    *,
    public_url: str | None = None,
    agent: list[str] | None = None,
    flags: MirrorFlags | None = None,
) -> int:
    """Try each credential, scope and the database. Exits with 1 if something must be fixed.

    Parameters
    ----------
    public_url
        Where providers reach this server, for the webhook URLs.
    agent
        NAME=ACCOUNT, as for `serve`, to check that the agent's tickets can be written to.
    """
    settings = settings_from(flags, public_url=public_url, agent=agent)
    general, connections = settings.general, connections_of(settings)
    destinations, examination = destinations_of(settings), _Examination(general.outside_url)

    async def examine(laneway: Laneway) -> None:
        place = "the database URL" if general.database_url else general.data_dir
        print("Database")
        examination.say("ok", f"reached at {place}, migration {LATEST}")
        await examination.access(laneway)
        await examination.sign_in(laneway, settings)
        if destinations:
            print("Notifications")
            names = ", ".join(each.name for each in destinations)
            examination.say("note", f"set up and not tried: {names}; Settings can send a test")
        for context, config in zip(laneway.contexts, connections, strict=True):
            await examination.connection(context, config)

    run(settings, examine, [replace(each, scopes=()) for each in connections], destinations)
    for plugin in PLUGINS.values():
        if not any(each.plugin is plugin for each in connections):
            print(plugin.title)
            missing = plugin.settings_type().missing
            fix = f"set {missing}; give {plugin.scope_flag} {plugin.scope_example}"
            examination.say("off" if connections else "FIX", f"not connected: {fix}")
    return int(examination.failed)


class _Examination(Checklist):
    def __init__(self, public_url: str | None) -> None:
        super().__init__()
        self._public_url = public_url
        # These are all the scopes of the connection at hand, where `_scopes` gives only a sample.
        self._found: list[ScopeName] = []

    async def access(self, laneway: Laneway) -> None:
        seen = await exposure.recorded(laneway.store)
        if seen and not await is_guarded(laneway.database):
            print("Access")
            self.say("FIX", why_locked(PROGRAM, seen))

    async def sign_in(self, laneway: Laneway, settings: Settings) -> None:
        try:
            oidc = settings.general.oidc(settings.environment)
        except Refused as refusal:
            print("Sign-in")
            self.say("FIX", str(refusal))
            return
        if not oidc:
            return
        # Its libraries take a while to import, and most servers never use them.
        from api.auth.oidc import Issuer, IssuerError

        print(f"Sign-in at {oidc.issuer}")
        try:
            await Issuer(oidc).check()
            self.say("ok", "the issuer describes itself, and publishes its keys")
        except IssuerError as error:
            self.say("FIX", f"the issuer: {error}; check oidc_issuer")
        if oidc.tenant not in await tenants.by_name(laneway.database):
            self.say("FIX", why_no_tenant(oidc))
        if not (oidc.admission.members or oidc.admission.admins):
            self.say("FIX", NOBODY_ADMITTED)
        elif not oidc.admission.admins:
            self.say("note", "oidc_admins is empty, so only a token makes an admin")
        address = f"{self._public_url or 'https://YOUR-ADDRESS'}{CALLBACK_PATH}"
        self.say("note", f"the client's redirect URI at the issuer must be {address}")

    async def connection(self, context: ConnectionContext, config: ConnectionConfig) -> None:
        plugin, path = context.plugin, context.connection.webhook_path
        print(f"{plugin.title} at {context.connection.host} (connection {config.name})")
        if await self.try_credential(context.source):
            if readable := await self._scopes(context, config):
                await self._teams(context, readable)
            await self._advice(context, readable, URL(f"{self._public_url or ''}{path}"))
            await self._writes(context, readable)
            await self._sweeps(context)
        if not context.settings.webhook_secret:
            self.say(
                "note",
                f"sweep-only; set {context.secret_variable}, and add this webhook"
                f" by hand or with `{PROGRAM} webhooks install`",
            )
        self.say("hook", f"{self._public_url or 'https://YOUR-ADDRESS'}{path}")
        self.say("", f"events: {'; '.join(plugin.webhook_events)}")

    async def _scopes(
        self, context: ConnectionContext, config: ConnectionConfig
    ) -> list[ScopeName]:
        """Return the scopes that can be read. A few stand in for all of an `owner/*`."""
        plugin = context.plugin
        stored = {scope.repo: scope for scope in await context.mirror.scopes.all()}
        names = [scope.name for scope in stored.values() if scope.enabled]
        removed = await context.mirror.scopes.removed_among(config.scopes)
        names += [ScopeName(repo) for repo in config.scopes if repo not in (*stored, *removed)]
        for repo in removed:
            self.say("note", f"{plugin.scope_noun} {repo} was removed on the settings page")
        if not names:
            self.say("note", f"no scope; give {plugin.scope_flag} {plugin.scope_example}")
        readable: list[ScopeName] = []
        self._found = []
        names.sort(key=lambda name: not name.repo.endswith("/*"))
        for name in names[:MOST_READ]:
            what = f"{plugin.scope_noun} {name.repo}"
            if outcome := await self.tried(what, self._scope(context, name)):
                self.say("ok", f"{what}: {outcome[0]}")
                readable += outcome[1]
        if others := names[MOST_READ:]:
            await self.tried(f"{len(others)} more", self._look_up(context, others))
        return list(dict.fromkeys(readable))

    async def _look_up(self, context: ConnectionContext, names: Sequence[ScopeName]) -> None:
        await (finder := ScopeFinder(context.source)).load(names)
        before = len(self._found)
        for name in names:
            if found := await finder.find(name):
                self._found.append(found)
            else:
                self.say("FIX", f"{context.plugin.scope_noun} {name.repo}: {NOT_FOUND}")
        self.say("ok", f"{len(self._found) - before} more: found")

    async def _sweeps(self, context: ConnectionContext) -> None:
        """Report the last sweep's cost. Before the first, only the list of changes can be tried."""
        state, known = await context.mirror.sweeps.state(), ""
        if state.cost is None and (scopes := list(dict.fromkeys(self._found))):
            with spending(Urgency.LIVE) as spent:
                await self.tried("a sweep", _ask_for_changes(context, scopes), mark="note")
            state = replace(state, cost=spent.seconds)
            known = "; that is before open pull requests count" * isinstance(context.source, Forge)
        if state.cost is None:
            return
        interval = SweepScheduler(context).interval_in(state)
        share = (
            f"take {state.cost / interval:.1%} of the budget"
            if state.cost
            else "meet no stated limit"
        )
        lost = " until deliveries come" * (
            state.deliveries_lost and context.connection.has_webhook_secret
        )
        self.say("ok", f"sweeps come every {_duration_text(interval)}{lost}, and {share}{known}")

    async def _teams(self, context: ConnectionContext, scopes: list[ScopeName]) -> None:
        """Try the teams. The board works without them, so a failure is only a note."""
        if context.settings.import_teams:
            catalog = await self.tried("teams", context.source.catalog(scopes), mark="note")
            for note in catalog.notes if catalog else ():
                self.say("note", note)

    async def _advice(
        self, context: ConnectionContext, scopes: list[ScopeName], webhook_url: URL
    ) -> None:
        if isinstance(context.source, Advisor):
            asking = context.source.advice(scopes, webhook_url)
            for advice in await self.tried("the set-up", asking, mark="note") or ():
                self.say("FIX" if advice.must_fix else "note", advice.text)

    async def _writes(self, context: ConnectionContext, scopes: list[ScopeName]) -> None:
        if context.forge and context.why_read_only:
            self.say("note", f"agents get no pull requests here, since {context.why_read_only}")
        if not (context.has_agents or context.settings.write):
            return
        asking = context.source.writer.advice(scopes, context.policy.agents.accounts)
        if (found := await self.tried("writes", asking)) is None:
            return
        if context.forge and context.follows_pulls:
            asking = context.forge.pull_requests.advice(scopes)
            found = [*found, *(await self.tried("pull requests", asking) or ())]
        for advice in dict.fromkeys(found):
            text = context.settings.in_own_names(advice.text)
            self.say("FIX" if advice.must_fix else "note", text)
        if scopes and not any(advice.must_fix for advice in found):
            where = "any issue" if context.settings.write else "agents' own tickets only"
            self.say("ok", f"the credential may write, and Laneway writes to {where}")

    async def _scope(
        self, context: ConnectionContext, name: ScopeName
    ) -> tuple[str, Sequence[ScopeName]]:
        source = context.source
        if name.repo.endswith("/*"):
            under = await scopes_under(source, name.repo)
            self._found += under
            return f"{len(under)} found", under[:SAMPLED]
        if not (found := await source.find_scope(name)):
            raise ProviderError(NOT_FOUND)
        self._found.append(found)
        window = Window(datetime.now(UTC) - context.policy.cold_start)
        notes: dict[str, None] = {}
        for listing in source.listings(window):
            page = await source.page(found, listing, window, Position(), 1)
            notes |= dict.fromkeys(page.notes)
        renamed = [f"now called {found.repo}"] if found.repo != name.repo else []
        return "; ".join(["readable", *renamed, *notes]), [found]


async def _ask_for_changes(context: ConnectionContext, scopes: Sequence[ScopeName]) -> None:
    await context.source.find_scopes(scopes)
    await context.source.changes(scopes, datetime.now(UTC) - context.policy.overlap)


def _duration_text(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 300 else f"{seconds / 60:.0f} min"
