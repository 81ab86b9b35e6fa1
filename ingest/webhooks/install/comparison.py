"""Says which hooks are Laneway's, and what must change in them. It does no I/O."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from ingest.webhooks.install.hook_api import Hook
from model.webhooks.hook import InstalledHook, Target


@dataclass(frozen=True, slots=True)
class HookChange:
    """If `hook` is None, one is to be created."""

    target: Target
    hook: Hook | None = None
    reasons: tuple[str, ...] = ()
    new_secret: bool = True

    @property
    def verb(self) -> str:
        if not self.hook:
            return "create"
        return "replace" if self.new_secret and self.hook.secret_is_fixed else "mend"


class Comparison:
    def __init__(
        self,
        url: str,
        secret_digest: str,
        installed: Iterable[InstalledHook],
        signature_failed_at: datetime | None,
    ) -> None:
        self._url = url
        self._digest = secret_digest
        self._installed = {(each.target.kind, each.id): each for each in installed}
        self._failed_at = signature_failed_at

    def is_ours(self, target: Target, hook: Hook) -> bool:
        """Match the whole URL, since the same path at another host may be another Laneway's.

        An installed hook that someone has since pointed elsewhere is no longer ours either.
        """
        record = self._installed.get((target.kind, hook.id))
        return hook.url.rstrip("/") == self._url or bool(record and record.url == hook.url)

    def change_for(self, target: Target, hook: Hook) -> HookChange | None:
        reasons = [] if hook.url == self._url else [f"it points at {hook.url}"]
        if not hook.active:
            reasons.append("it is inactive")
        if hook.missing_events:
            reasons.append(f"it lacks the events {', '.join(hook.missing_events)}")
        reasons += hook.faults
        if secret_fault := self._secret_fault(target, hook):
            reasons.append(secret_fault)
        return HookChange(target, hook, tuple(reasons), bool(secret_fault)) if reasons else None

    def outdated_targets(self) -> list[Target]:
        """Return the targets whose records show a hook with a former URL or secret."""
        outdated = (
            each.target
            for each in self._installed.values()
            if (each.url, each.secret_digest) != (self._url, self._digest)
        )
        return list(dict.fromkeys(outdated))

    def _secret_fault(self, target: Target, hook: Hook) -> str | None:
        if hook.lacks_secret:
            return "it has no secret"
        record = self._installed.get((target.kind, hook.id))
        if not record or record.url != hook.url:
            return "its secret is not known"
        if record.secret_digest != self._digest:
            return "the secret has changed"
        if self._failed_at and self._failed_at > record.installed_at:
            return "the latest delivery failed its signature (does the server have this secret?)"
        return None
