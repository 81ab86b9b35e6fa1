"""The two calls in which a runner waits on the server: for a job, and for word to stop."""

import time
from dataclasses import dataclass
from datetime import timedelta

from api import caller
from ingest.agents.live_tickets import READ_SECONDS, Staff, Unread, read_live
from model.store.agents import attempts, claims, jobs
from model.store.db import clock
from model.store.db.database import Store
from model.store.db.transaction import Row
from model.tickets.ticket import ScreenedTicket

# A ring can be lost.
POLL_SECONDS = 5.0
LONGEST_PAUSE_AFTER_OUTAGE = timedelta(seconds=15)


@dataclass(frozen=True, slots=True)
class Granted:
    attempt: Row
    screened: ScreenedTicket


@dataclass(frozen=True)
class Claimant:
    store: Store
    staff: Staff
    agent: str
    runner: str
    token: str

    async def claim(self, wait: float, *, until_empty: bool) -> tuple[Granted | None, Row]:
        """Also the agent's outlook afterwards."""
        deadline = time.monotonic() + wait
        await claims.note_runner(self.store, self.agent)
        with self.store.listen(jobs.BELL, self.store.tenant_id) as listener:
            while True:
                own, outlook = await self._look()
                if caller.has_left() or (own and own["ended_at"]):
                    return None, outlook
                due_in = None if outlook["paused"] else outlook["due_in"]
                if own or (due_in is not None and due_in <= 0):
                    try:
                        if granted := await self._take():
                            return granted, outlook
                    except Unread:
                        if time.monotonic() >= deadline:
                            return None, outlook
                    if own:
                        return None, outlook
                    continue
                left = deadline - time.monotonic()
                if left <= 0 or (until_empty and (outlook["paused"] or not outlook["open"])):
                    return None, outlook
                await listener.wait(min(left, due_in or left, POLL_SECONDS))

    async def _look(self) -> tuple[Row | None, Row]:
        async with self.store.snapshot() as tx:
            own = await claims.attempt_of(tx, self.token)
            return own, await claims.outlook(tx, self.agent, self.staff.desks)

    async def _take(self) -> Granted | None:
        store, policy, token = self.store, self.staff.policy, self.token
        hold = policy.lease + timedelta(seconds=READ_SECONDS)
        attempt = await claims.reserve(
            store, self.agent, self.staff.desks, self.runner, token, hold
        )
        if not attempt or attempt["ended_at"]:
            return None
        desk = self.staff.desk(attempt["connection_id"])
        began = await clock.begin_read(store)
        try:
            screened = await read_live(desk.screened(attempt["provider_id"]))
        except Unread as error:
            pause = min(policy.backoff, LONGEST_PAUSE_AFTER_OUTAGE)
            await claims.put_back(store, token, str(error), pause)
            raise
        ticket = screened.ticket if screened else None
        granted = await claims.grant(store, policy, attempt, token, ticket, began.number)
        return Granted(attempt, screened) if granted and screened else None


async def heartbeat(
    store: Store, token: str, lease: timedelta, output: str | None, wait: float
) -> str | None:
    """Why the attempt must stop, as soon as it must."""
    deadline = time.monotonic() + min(wait, lease.total_seconds() / 3)
    with store.listen(jobs.BELL, store.tenant_id) as listener:
        await attempts.renew(store, token, lease, output)
        while True:
            async with store.snapshot() as tx:
                why = await attempts.why_not_held(tx, token)
            if why or (left := deadline - time.monotonic()) <= 0:
                return why
            await listener.wait(left)
