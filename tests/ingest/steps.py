"""What the feed tests do to a provider, and ask of the mirror."""

import asyncio
from datetime import timedelta

from aiohttp import web

from ingest.sweeps.walker import Walker
from model.items.keys import ScopeName


def seed(simulator, count, scope=0, **fields):
    """Issues a minute apart and an hour old, so that they are outside a sweep's overlap."""
    start = simulator.now() - timedelta(hours=1, minutes=count)
    return [
        simulator.create_issue(
            simulator.scope_names[scope],
            **{"title": f"Issue {n}", "at": start + timedelta(minutes=n)} | fields,
        )
        for n in range(count)
    ]


async def mirrored(rig):
    rows = await rig.sql(
        "SELECT key, title, state FROM card JOIN item ON id = item_id WHERE state <> 'ARCHIVED'"
    )
    return sorted(map(tuple, rows))


async def equals_provider(rig):
    enabled = {row["repo"] for row in await rig.sql("SELECT repo FROM scope WHERE enabled")}
    truth = [each for each in rig.simulator.truth() if each.scope in enabled]
    assert await mirrored(rig) == sorted((each.key, each.title, each.state) for each in truth)
    return True


async def scope_row(rig, index=0):
    [row] = await rig.sql("SELECT * FROM scope WHERE repo = $1", rig.simulator.scope_names[index])
    return row


async def identified(rig, index=0):
    """The id of a scope that has been looked up, and whose cold start is due."""
    id = (await scope_row(rig, index))["id"]
    await rig.worker.scheduler.sweep([id])
    return id


def walk_changes(rig, scope):
    """A task: what a sweep does for a scope in which too much has changed."""
    return asyncio.create_task(Walker(rig.worker.context, scope).catch_up())


async def stored_scope(rig, index=0):
    scopes = await rig.worker.context.mirror.scopes.all()
    return next(each for each in scopes if each.repo == rig.simulator.scope_names[index])


async def revision(rig):
    return (await rig.sql("SELECT revision FROM log_head"))[0][0]


def fail(simulator, purpose, *, after=0, status=500):
    """Spoil every call of that purpose but the first `after`."""
    allowed = simulator.count(purpose) + after

    async def spoil(call):
        if call.purpose == purpose and simulator.count(purpose) > allowed:
            return web.Response(status=status, text="upstream trouble")
        return None

    simulator.before = spoil


class SlowReply:
    """Holds back the next reply of one purpose, after the provider has built it."""

    def __init__(self, simulator, purpose):
        self.built = asyncio.Event()
        self.release = asyncio.Event()
        self._purpose = purpose
        simulator.after = self._hold

    async def _hold(self, call):
        if call.purpose == self._purpose and not self.built.is_set():
            self.built.set()
            await self.release.wait()


async def add_scopes(rig, count, start=0):
    """Their names. Each is enabled, and has an issue that is older than a sweep's overlap."""
    provider = rig.simulator
    names = [f"{provider.scope_names[0]}{n}" for n in range(start, start + count)]
    for name in names:
        provider.add_scope(name)
        provider.create_issue(name, at=provider.now() - timedelta(hours=1))
    provider.outbox.clear()
    await rig.worker.context.mirror.scopes.insert_missing(list(map(ScopeName, names)))
    return names


async def sweep(rig):
    """One that comes due by the clock, with its reads. Returns the provider's calls."""
    rig.simulator.outbox.clear()
    before = len(rig.simulator.calls)
    await rig.sql("UPDATE scope SET sweep_due_at = now()")
    assert await rig.worker.scheduler.sweep()
    await rig.drain()
    return rig.simulator.calls[before:]


async def problems(rig):
    """The texts that the header would show."""
    found = await rig.query("{ connections { problems { severity text } } }")
    every = (problem for each in found["connections"] for problem in each["problems"])
    return [each["text"] for each in every if each["severity"] != "INFO"]
