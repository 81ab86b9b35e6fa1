"""The policy holds the settings that shape ingest, whatever the provider."""

from dataclasses import dataclass, field
from datetime import timedelta

from model.agents.agent import AgentPolicy
from model.items.references import ItemUrls


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    # An attachment may name pull requests at these hosts, and at those of the connections.
    trusted_hosts: frozenset[str] = frozenset({"github.com", "gitlab.com"})
    # It is built from every provider's shapes when the connections are put together.
    urls: ItemUrls = field(default_factory=ItemUrls)
    done_for: timedelta = timedelta(days=30)
    cold_start: timedelta = timedelta(days=30)
    # After its cold start, a scope reads finished work this far back, on spare budget.
    history: timedelta = timedelta(days=90)
    # None means 30 minutes, or 90 seconds where no deliveries come.
    sweep_interval: timedelta | None = None
    audit_interval: timedelta = timedelta(days=1)
    overlap: timedelta = timedelta(minutes=5)
    between_scopes: timedelta = timedelta(milliseconds=200)
    segment_size: int = 1000
    # A webhook's read waits for the tenant's lock, so a segment stores only this many at a time.
    batch_size: int = 500
    # Nobody waits for a backfill, or for items that only links name, so those take shorter turns.
    backfill_batch_size: int = 50
    # A key that was just read rests this long, so that a storm of edits merges.
    key_rest: timedelta = timedelta(seconds=1)
    lease: timedelta = timedelta(seconds=4)
    # A provider that answers nothing for this long is reported. GitHub may take ten seconds.
    silence: timedelta = timedelta(seconds=15)
    # This is the first wait after a failure; it doubles each time.
    backoff: timedelta = timedelta(seconds=1)
    # A burst of news is sent once none has come for this long.
    notify_quiet: timedelta = timedelta(seconds=10)
    # A scope's failure is told once it has lasted this long.
    notify_failing_after: timedelta = timedelta(minutes=5)
    notify_timeout: timedelta = timedelta(seconds=30)
    # People reach the board here, and notifications link to it.
    outside_url: str | None = None
    agents: AgentPolicy = field(default_factory=AgentPolicy)
