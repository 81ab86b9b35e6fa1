"""`laneway sync`, `backfill` and `verify` each make one pass over every enabled scope."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from ingest.connector import Connector
from ingest.context import ConnectionContext
from ingest.one_pass import OnePass, ScopeOutcome
from ingest.sweeps import walker
from ingest.worker import ConnectionWorker
from laneway.cli.flags import MirrorFlags, settings_from
from laneway.cli.running import run
from laneway.settings import connections_of
from laneway.wiring import Laneway
from model.errors import Refused
from model.program import PROGRAM

Pass = Callable[[ConnectionWorker, Connector, walker.Progress], Awaitable[list[ScopeOutcome]]]


def sync(*, full: bool = False, flags: MirrorFlags | None = None) -> int:
    """Sweep every enabled scope once. Exits with 1 if one failed.

    Parameters
    ----------
    full
        Add the audit, which also finds deletions and moves.
    """

    async def with_teams(
        worker: ConnectionWorker, connector: Connector, progress: walker.Progress
    ) -> list[ScopeOutcome]:
        failed = await connector.teams.refresh()
        outcomes = await OnePass(worker).sync(progress, full=full)
        if not failed:
            # `owner/*` may have added scopes.
            await connector.teams.refresh()
        return outcomes

    return _run_pass(flags, with_teams, "read")


def backfill(*, since: str, flags: MirrorFlags | None = None) -> int:
    """Mirror older items than a cold start takes. Exits with 1 if a scope failed.

    Parameters
    ----------
    since
        Take what was updated since this date, such as 2026-01-31 (UTC), or `all`.
    """
    start = _start(since.strip())
    return _run_pass(
        flags, lambda worker, _, progress: OnePass(worker).backfill(start, progress), "read"
    )


def verify(*, flags: MirrorFlags | None = None) -> int:
    """List what is missing, extra or different. Exits with 1 if anything is, or a scope failed."""
    return _run_pass(
        flags,
        lambda worker, _, progress: OnePass(worker).verify(progress),
        "compared",
        writes=False,
    )


def _start(since: str) -> datetime | None:
    if since.lower() == "all":
        return None
    try:
        start = datetime.fromisoformat(since)
    except ValueError:
        raise Refused(f"--since: {since!r} is not a date such as 2026-01-31, or all") from None
    start = start if start.tzinfo else start.replace(tzinfo=UTC)
    if start > datetime.now(UTC):
        raise Refused(f"--since: {since} is in the future")
    return start


def _run_pass(flags: MirrorFlags | None, one_pass: Pass, verb: str, *, writes: bool = True) -> int:
    settings = settings_from(flags)
    if not (connections := connections_of(settings)):
        raise Refused(f"no provider has a credential; `{PROGRAM} doctor` says what to set")

    async def work(laneway: Laneway) -> int:
        if writes:
            await laneway.recompute_at_startup()
        text = TextColumn("{task.description}", markup=False)
        columns = (text, BarColumn(), TextColumn("{task.completed:,}"), TimeElapsedColumn())
        console = Console(stderr=True)
        # Drawing the bars takes time from the work, even where they are not shown.
        with Progress(
            *columns,
            console=console,
            transient=True,
            auto_refresh=console.is_terminal,
            refresh_per_second=2,
        ) as bars:
            outcomes = await asyncio.gather(
                *(
                    one_pass(worker, connector, _progress(bars, worker.context))
                    for worker, connector in zip(laneway.workers, laneway.connectors, strict=True)
                )
            )
        if not any(outcomes):
            flags = ", ".join(dict.fromkeys(each.plugin.scope_flag for each in connections))
            raise Refused(f"no scope is enabled; name some with {flags}")
        succeeded = [_report(*pair, verb) for pair in zip(laneway.contexts, outcomes, strict=True)]
        for context in laneway.contexts:
            for key, error in (await context.mirror.queue.failing()).items():
                print(f"{context.plugin.title} {key}: will be tried again: {error}")
        return 0 if all(succeeded) else 1

    return run(settings, work, connections)


def _progress(bars: Progress, context: ConnectionContext) -> walker.Progress:
    tasks: dict[str, TaskID] = {}

    def advance(repo: str, items: int) -> None:
        if repo not in tasks:
            tasks[repo] = bars.add_task(f"{context.plugin.title} {repo}", total=None)
        bars.advance(tasks[repo], items)

    return advance


def _report(context: ConnectionContext, outcomes: list[ScopeOutcome], verb: str) -> bool:
    for outcome in outcomes:
        result = f"failed: {outcome.error}" if outcome.error else f"{outcome.items:,} {verb}"
        print(f"{context.plugin.title} {outcome.repo}: {result}")
        for each in outcome.differences:
            print(f"  {each.kind:9} {each.key}" + (f": {each.detail}" if each.detail else ""))
    return not any(outcome.error or outcome.differences for outcome in outcomes)
