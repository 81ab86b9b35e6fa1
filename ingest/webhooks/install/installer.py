"""Plans the changes to one connection's hooks, and makes them."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field

from yarl import URL

from ingest.context import ConnectionContext
from ingest.errors import Forbidden, describe
from ingest.webhooks.addresses import is_our_hook, is_private
from ingest.webhooks.install.comparison import Comparison, HookChange
from ingest.webhooks.install.coverage import Coverage, Survey
from ingest.webhooks.install.digest import digest_of
from ingest.webhooks.install.failures import FAILURES, Outage
from ingest.webhooks.install.hook_api import Endpoint, HookListing
from ingest.webhooks.install.redaction import redacted, secrets_of
from ingest.webhooks.install.report import Line, Mark, listed
from model.items.keys import ScopeName
from model.program import PROGRAM
from model.webhooks.hook import Target


@dataclass
class Plan:
    lines: list[Line] = field(default_factory=list)
    changes: list[HookChange] = field(default_factory=list)
    secret_digest: str = ""

    def say(self, mark: Mark, text: str) -> None:
        self.lines.append(Line(mark, text))

    def add(self, change: HookChange) -> None:
        self.changes.append(change)
        why = f": {'; '.join(change.reasons)}" if change.reasons else ""
        self.say(Mark.PLAN, f"{change.verb} the hook of {change.target}{why}")


class Installer:
    def __init__(self, context: ConnectionContext, scopes: Sequence[ScopeName], url: str) -> None:
        self._context = context
        self._scopes = scopes
        self._secret_variable = context.secret_variable
        self._api = context.plugin.hooks(context.settings, context.http_context)
        secret = context.settings.webhook_secret
        self._endpoint = Endpoint(url, secret.get_secret_value() if secret else "")
        # These targets listed their hooks and then refused a new one. The next plan avoids them.
        self.refusals: dict[Target, str] = {}

    async def plan(self) -> Plan:
        """Read from the provider, and change nothing."""
        context, plan = self._context, Plan()
        if not self._scopes:
            example = f"{context.plugin.scope_flag} {context.plugin.scope_example}"
            plan.say(Mark.NOTE, f"no scope needs a hook; give {example}")
            return plan
        if not self._endpoint.secret:
            plan.say(
                Mark.BY_HAND,
                f"set {self._secret_variable} to a long random text, here and for the server,"
                " and run this again",
            )
            return plan
        try:
            # A bad credential or address must not be taken for a missing permission.
            await context.source.whoami()
        except FAILURES as error:
            plan.lines.append(self._failure("the credential", error))
            return plan
        installed = await context.mirror.hooks.all()
        plan.secret_digest = digest_of(
            self._endpoint.secret, (each.secret_digest for each in installed)
        )
        failed_at = await context.mirror.hooks.signature_failed_at()
        comparison = Comparison(self._endpoint.url, plan.secret_digest, installed, failed_at)
        coverage = await Survey(self._api, context.source, self.refusals).cover(self._scopes)
        for target, listing in coverage.listings.items():
            self._plan_target(plan, comparison, target, listing)
        if not coverage.failures:
            await self._plan_leftovers(plan, comparison, coverage)
        self._explain(plan, coverage)
        return plan

    async def apply(self, plan: Plan) -> AsyncIterator[Line]:
        """Make each change, and say how it went. One that fails does not stop the others."""
        outage = Outage()
        for done, change in enumerate(plan.changes):
            what = f"{change.verb} the hook of {change.target}"
            if outage.is_certain:
                yield Line(Mark.FAILED, f"{len(plan.changes) - done} more changes were not tried")
                return
            try:
                await self._make(change, plan.secret_digest)
            except Forbidden as refusal:
                if change.hook:
                    yield self._by_hand(what, [change.target], str(refusal))
                else:
                    self.refusals[change.target] = str(refusal)
                    yield Line(Mark.NOTE, f"the credential may not {what} ({refusal})")
            except FAILURES as error:
                outage.count(error)
                yield self._failure(what, error)
            else:
                yield Line(Mark.DONE, what)

    async def _make(self, change: HookChange, secret_digest: str) -> None:
        target, hook, endpoint = change.target, change.hook, self._endpoint
        if hook:
            id = await self._api.update(target, hook, endpoint, new_secret=change.new_secret)
        else:
            id = await self._api.create(target, endpoint)
        await self._context.mirror.hooks.save(
            target, id, endpoint.url, secret_digest, replaces=hook.id if hook else None
        )

    def _plan_target(
        self, plan: Plan, comparison: Comparison, target: Target, listing: HookListing
    ) -> None:
        ours = [hook for hook in listing.hooks if comparison.is_ours(target, hook)]
        for hook in listing.hooks:
            if hook in ours:
                if change := comparison.change_for(target, hook):
                    plan.add(change)
                else:
                    plan.say(Mark.OK, f"the hook of {target}")
            elif is_our_hook(hook.url, URL(self._endpoint.url)):
                plan.say(
                    Mark.NOTE,
                    f"hook {hook.id} of {target} may be another Laneway's, and is left alone",
                )
        if len(ours) > 1:
            plan.say(Mark.NOTE, f"{target} has {len(ours)} hooks for this server; one is enough")
        elif not ours and listing.full:
            plan.say(
                Mark.BY_HAND,
                f"{target} can have only one hook, and that points elsewhere; if nothing else"
                f" needs it, set its URL to {self._endpoint.url} and run this again",
            )
        elif not ours:
            plan.add(HookChange(target))
        plan.lines += [Line(Mark.BY_HAND, text) for text in listing.by_hand]
        plan.lines += [Line(Mark.NOTE, text) for text in listing.notes]

    async def _plan_leftovers(self, plan: Plan, comparison: Comparison, coverage: Coverage) -> None:
        """Mend hooks that no scope needs any more: they still deliver, so they need the secret."""
        planned = {(each.target.kind, each.hook.id) for each in plan.changes if each.hook}
        for target in comparison.outdated_targets():
            if target in coverage.listings or target in coverage.refusals:
                continue
            try:
                hooks = (await self._api.listing(target)).hooks
            except FAILURES:
                plan.say(Mark.NOTE, f"the hook once installed at {target} could not be checked")
                continue
            for hook in hooks:
                # A renamed target lists the same hooks under both of its names.
                unplanned = (target.kind, hook.id) not in planned
                ours = unplanned and comparison.is_ours(target, hook)
                if ours and (change := comparison.change_for(target, hook)):
                    plan.add(change)

    def _explain(self, plan: Plan, coverage: Coverage) -> None:
        for widest, narrowest in coverage.uncovered.items():
            narrower = [each for each in narrowest if each != widest]
            other = f", or to each of: {listed(narrower)}" if narrower else ""
            what = f"unless it is there, add a hook to {widest}{other}"
            plan.lines.append(
                self._by_hand(what, [widest, *narrower[:1]], coverage.refusals[narrowest[0]])
            )
        for pattern in coverage.expanded if coverage.listings else ():
            noun = self._context.plugin.scope_noun
            plan.say(Mark.NOTE, f"no one hook covers {pattern}; run this again for a new {noun}")
        plan.lines += [self._failure(what, error) for what, error in coverage.failures.items()]
        if is_private(url := URL(self._endpoint.url)):
            plan.say(
                Mark.NOTE,
                f"{url.host} is a private address, to which a provider may not deliver;"
                f" see: {PROGRAM} doctor",
            )

    def _by_hand(self, what: str, targets: Sequence[Target], refusal: str) -> Line:
        details = (
            f"URL: {self._endpoint.url}, sent as JSON",
            f"secret: the value of {self._secret_variable}",
            f"events: {'; '.join(self._context.plugin.webhook_events)}",
            f"Laneway was refused ({refusal})",
            *(
                self._context.settings.in_own_names(
                    f"for the {each.kind} it needs {self._api.permission(each)}"
                )
                for each in targets
            ),
        )
        return Line(Mark.BY_HAND, what, details)

    def _failure(self, what: str, error: Exception) -> Line:
        said = redacted(describe(error), secrets_of(self._context.settings))
        return Line(Mark.FAILED, f"{what}: {said}")
