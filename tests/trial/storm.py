"""The storm: operations at the providers and on the board, among faults that a seed plans."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from functools import partial
from random import Random

import aiohttp

from tests.trial.deployment import IMPORT, SWEEP
from tests.trial.faults import Post

SECONDS_APART = 0.003
# The last part of the storm has no sweep and no restart, which would repair what deliveries missed.
SWEPT_SHARE = 0.85
_TROUBLES = ["throttle", "outage", "expired token", "refused writes", "hang"]
# With fewer operations than this, each trouble strikes one provider and not all.
_LONG_STORM = 250
_PROBLEMS = "{ connections { provider problems { text } } }"


class Storm:
    def __init__(self, seed, work, people, deployment, weathers, tally):
        self.seed, self.work, self.people, self.deployment = seed, work, people, deployment
        self.weathers, self.tally = weathers, tally
        # Apart from the work's, so that timing cannot change what people do.
        self.random = Random(f"faults {seed}")

    async def run(self, operations, tasks):
        post = Post(Random(f"post {self.seed}"), self.deployment.servers, self.tally, tasks)
        plan, running, asking = self._plan(operations), {}, []
        simulators = self.work.simulators
        for weather in self.weathers.values():
            weather.begin()
        for number in range(operations):
            for place, fault in plan[number]:
                # One fault at a time in one place. People wait, so a slow machine skips none.
                if place in running:
                    await running[place]
                running[place] = tasks.create_task(fault())
            if number == int(SWEPT_SHARE * operations):
                await asyncio.gather(*running.values())
            asking += map(tasks.create_task, self.people.requests(number))
            # What Laneway's writes have announced is no news of the next operation.
            change = await self.work.step(before=partial(post.take, simulators, None))
            post.take(simulators, change)
            post.take(simulators, self.people.act_at_providers(number))
            await post.make_room()
            await asyncio.sleep(SECONDS_APART)
        await asyncio.gather(*asking)
        await post.finish()
        for weather in self.weathers.values():
            weather.end()

    def _plan(self, operations):
        """By the number of the operation before which each fault begins."""
        random, rounds = self.random, max(1, operations // 1000)
        machines = [partial(self._kill, (self.seed // 2 + n) % 2) for n in range(rounds)]
        machines += [partial(self._restart, (self.seed + n) % 2) for n in range(rounds)]
        places = {"machines": machines, "clocks": [self._jump_clocks] * 8}
        places["sweeps"] = [self._ask_for_sweep] * (operations // 100)
        places["imports"] = [self._ask_for_import] * (operations // 50)
        for kind in _TROUBLES:
            struck = len(self.weathers) if operations >= _LONG_STORM else 1
            for simulator in random.sample(self.work.simulators, struck):
                places.setdefault(simulator, []).append(self._trouble(kind, simulator))
        for simulator in self.work.simulators:
            if hasattr(simulator, "hold_search"):
                places.setdefault(simulator, []).append(self._trouble("stale search", simulator))
        plan = defaultdict(list)
        for place, faults in places.items():
            random.shuffle(faults)
            for number, fault in enumerate(faults):
                share = (number + random.uniform(0.2, 0.8)) / len(faults)
                plan[int(share * SWEPT_SHARE * operations)].append((place, fault))
        return plan

    def _trouble(self, kind, simulator):
        weather = self.weathers[simulator]
        if kind == "refused writes":
            return partial(self.people.writers.refusals, simulator)
        if kind == "hang":
            return partial(weather.hang, self._ask_for_sweep, self._is_said_to_hang)
        return partial(weather.spell, kind, self._ask_for_sweep)

    async def _kill(self, number):
        self.tally["servers killed"] += 1
        await self.deployment.kill(number)

    async def _restart(self, crash):
        self.tally["PostgreSQL crashes" if crash else "PostgreSQL restarts"] += 1
        await self.deployment.restart_postgres(crash=crash)

    async def _jump_clocks(self):
        for weather in self.weathers.values():
            weather.jump_clock()

    async def _is_said_to_hang(self, simulator):
        with suppress(aiohttp.ClientError, AssertionError):
            found = await self.random.choice(self.deployment.servers).query(_PROBLEMS)
            return any(
                each["provider"] == simulator.name.upper() and "is not answering" in problem["text"]
                for each in found["connections"]
                for problem in each["problems"]
            )
        return False

    async def _ask_for_sweep(self, simulator=None):
        simulator = simulator or self.random.choice(self.work.simulators)
        # The server, or its database, may be down.
        with suppress(aiohttp.ClientError, AssertionError):
            server = self.random.choice(self.deployment.servers)
            await server.query(SWEEP, provider=simulator.name.upper())
            self.tally["sweeps asked for"] += 1

    async def _ask_for_import(self):
        # The provider may fail, too.
        with suppress(aiohttp.ClientError, AssertionError):
            server = self.random.choice(self.deployment.servers)
            await server.query(IMPORT, provider=self.random.choice(["GITHUB", "GITLAB", "LINEAR"]))
            self.tally["imports of teams asked for"] += 1
