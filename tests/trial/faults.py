"""What goes wrong between the providers and Laneway. Each fault is counted where it strikes."""

import asyncio
import json
from datetime import timedelta
from functools import partial

from aiohttp import web

from tests.trial.deployment import PATIENCE

MOST_UNDER_WAY = 100
# Longer than a sweep's overlap. Without it every sweep would list all that ever changed.
CLOCK_JUMP = timedelta(minutes=6)
# Every fourth request that writes takes effect, and then loses its connection.
LOST_WRITES = range(1, 10**9, 4)


def announces(simulator, delivery, change):
    """Not every delivery that comes of an operation is about the item that it changed."""
    if simulator.name == "gitea":
        # The real Gitea announces Laneway's writes even during a person's edit.
        return f"{change.name},".encode() in delivery.body
    if simulator.name == "gitlab":
        # A move closes the original, and that delivery has neither the copy's project nor its key.
        return not json.loads(delivery.body)["object_attributes"].get("moved_to_id")
    return True


class Post:
    """Carries deliveries to either server, badly. One that is refused is not sent again."""

    def __init__(self, random, servers, tally, tasks):
        self._random, self._servers, self._tally, self._tasks = random, servers, tally, tasks
        self._under_way = set()
        self._sent = self._newest_arrived = 0

    def take(self, simulators, change):
        for simulator in simulators:
            deliveries, simulator.outbox = simulator.outbox, []
            for delivery in deliveries:
                is_news = change and announces(simulator, delivery, change)
                self._post(simulator, delivery, change if is_news else None)

    async def make_room(self):
        while len(self._under_way) > MOST_UNDER_WAY:
            await asyncio.wait(self._under_way, return_when=asyncio.FIRST_COMPLETED)

    async def finish(self):
        await asyncio.gather(*self._under_way)

    def _post(self, simulator, delivery, change):
        random, tally = self._random, self._tally
        self._sent += 1
        copies = random.choices([0, 1, 2], [15, 75, 10])[0]
        tally["deliveries made"] += 1
        tally["deliveries dropped"] += copies == 0
        tally["deliveries repeated"] += copies == 2
        for _ in range(copies):
            delay = random.uniform(0.05, 1) if random.random() < 0.2 else 0
            tally["deliveries delayed"] += delay > 0
            url = f"{random.choice(self._servers).url}/webhooks/{simulator.name}"
            send = partial(simulator.send, delivery, url)
            task = self._tasks.create_task(self._carry(send, self._sent, delay, change))
            self._under_way.add(task)
            task.add_done_callback(self._under_way.discard)

    async def _carry(self, send, number, delay, change):
        await asyncio.sleep(delay)
        overtaken = number < self._newest_arrived
        self._newest_arrived = max(number, self._newest_arrived)
        status = await send()
        assert status in (200, 503, None), f"a genuine delivery was answered {status}"
        self._tally["deliveries reordered"] += overtaken and status == 200
        self._tally["deliveries to a dead server"] += status is None
        self._tally["deliveries refused with 503"] += status == 503
        if change and status == 200:
            change.announced = True


class Weather:
    """One provider's troubles: by chance on any request, and in spells."""

    def __init__(self, random, simulator, tally):
        self._random, self._simulator, self._tally = random, simulator, tally
        self._spell, self._writes = None, 0
        self._struck = asyncio.Event()
        self._answering = asyncio.Event()
        self._answering.set()
        # While someone holds it, no request that arrives is begun.
        self.held = asyncio.Lock()
        # Each is called before a reply, until it gives other than None. True loses that reply.
        self.reply_spoilers = []

    def begin(self):
        self._simulator.lost_writes = LOST_WRITES
        self._simulator.before, self._simulator.after = self._before, self._after
        self._simulator.page_cap = self._random.choice([10, 20])

    def end(self):
        self._simulator.before = self._simulator.after = self._simulator.page_cap = None
        self._simulator.lost_writes = ()
        self._tally["writes that lost their connection"] += len(
            range(LOST_WRITES.start, self._simulator.writes, LOST_WRITES.step)
        )

    async def spell(self, kind, provoke):
        """It lasts until a request has met it, and a little longer. `provoke` asks for a sweep."""
        simulator = self._simulator
        self._spell = kind
        self._struck.clear()
        simulator.credential_expired = kind == "expired token"
        if kind == "stale search":
            simulator.hold_search()
            await asyncio.sleep(0.3)
        while not self._struck.is_set():
            await provoke(simulator)
            await asyncio.sleep(0.4)
        self._spell, simulator.credential_expired = None, False
        if kind == "stale search":
            simulator.release_search()

    async def hang(self, provoke, is_reported):
        """No request is answered until Laneway says so. Those that waited are then answered."""
        self._answering.clear()
        try:
            async with asyncio.timeout(PATIENCE):
                while not await is_reported(self._simulator):
                    await provoke(self._simulator)
                    await asyncio.sleep(0.4)
        except TimeoutError:
            raise AssertionError(f"no server says that {self._simulator.name} hangs") from None
        finally:
            self._answering.set()
        self._tally["hangs reported"] += 1

    def jump_clock(self):
        """Not while the search is stale: a listing that lags past the overlap is the audit's."""
        if self._spell != "stale search":
            self._simulator.skew += CLOCK_JUMP

    async def _before(self, call):
        async with self.held:
            pass
        if not self._answering.is_set():
            self._tally["requests that met: hang"] += 1
            await self._answering.wait()
        if self._spell and (self._spell != "stale search" or call.purpose == "listing"):
            self._tally[f"requests that met: {self._spell}"] += 1
            self._struck.set()
        if self._spell == "throttle":
            self._simulator.throttle(0.3)
        elif self._spell == "outage":
            return web.Response(status=503, text="Service Unavailable")
        elif self._random.random() < 0.03:
            self._tally["requests failed with 500"] += 1
            return web.Response(status=500, text="<html>Internal Server Error</html>")
        return None

    async def _after(self, call):
        """The reply is built by now, so a late one is also out of date."""
        chance = self._random.random()
        has_written, self._writes = self._simulator.writes > self._writes, self._simulator.writes
        spoiled = {spoil: spoil(call, has_written) for spoil in self.reply_spoilers}
        self.reply_spoilers = [spoil for spoil, said in spoiled.items() if said is None]
        if chance < 0.02 or any(spoiled.values()):
            self._tally["replies lost"] += 1
            return web.Response(status=504, text="Gateway Timeout")
        if chance < (0.25 if call.purpose == "listing" else 0.06):
            self._tally["replies late"] += 1
            await asyncio.sleep(self._random.uniform(0.1, 0.8))
        return None
