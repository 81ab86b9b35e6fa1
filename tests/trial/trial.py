"""One run: a cold start, a staged race, the storm; then quiet, a sweep, downtime and an audit."""

import asyncio
import re
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from random import Random
from traceback import format_exception

import aiohttp

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from tests.gitea.tracker import GiteaTracker
from tests.support import eventually
from tests.trial.board import Subscriber, read_board
from tests.trial.deployment import PATIENCE, SWEEP, deployed
from tests.trial.expected import differences, expected_board, unmet
from tests.trial.faults import Post, Weather
from tests.trial.outcomes import check_writes
from tests.trial.work import OUTSIDE, RACED, Work
from tests.trial.writes import Writers

OPERATIONS = 2000
SECONDS_APART = 0.003
# Someone asks for a write on the board after every so many operations.
WRITES_APART = 5
# The last part of the storm has no sweep and no restart, which would repair what deliveries missed.
SWEPT_SHARE = 0.85
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\n(?: .*\n)*(.*)")
_GROUP_MARGIN = re.compile(r"^ +\| ", re.MULTILINE)
_REVISION = "{ board { revision } }"
_PROBLEMS = "{ connections { provider problems { text } } }"
_ENABLE = """mutation($provider: Provider!, $repo: String!) {
    setScope(provider: $provider, repo: $repo, enabled: true) { id }
}"""
_WATERMARKS = "query($name: String!) { searchScopes(search: $name) { nodes { watermark } } }"


@dataclass
class Report:
    """`wrong` counts the cards that differ from the providers after each stage."""

    seed: int
    failures: list = field(default_factory=list)
    operations: Counter = field(default_factory=Counter)
    tally: Counter = field(default_factory=Counter)
    wrong: dict = field(default_factory=dict)
    seconds: float = 0
    logs: list = field(default_factory=list)


async def run_trial(gitea_server, seed, operations=OPERATIONS, *, guarded=True, database=None):
    report, began = Report(seed), time.monotonic()
    # GitLab before 19 signs no time, so its clock may run ahead like the others'.
    gitlab = GitLabSimulator(version=(18, 6))
    gitea = GiteaTracker(gitea_server)
    # Only its administrator may delete an issue.
    gitea.acting = None
    simulators = [LinearSimulator(), GitHubSimulator(), gitlab, JiraSimulator(), gitea]
    work = Work(Random(seed), simulators, min(1, operations / OPERATIONS))
    async with AsyncExitStack() as stack:
        for simulator in simulators:
            await stack.enter_async_context(simulator)
            for number, scope in enumerate(work.scopes[simulator]):
                simulator.add_scope(scope)
                for _ in range(3 if number <= RACED else number % 5 == 0):
                    work.create_issue(simulator, number)
            simulator.outbox.clear()
        deployment = await stack.enter_async_context(deployed(work.scopes, database, guarded=guarded))
        try:
            async with asyncio.TaskGroup() as tasks:
                await _Trial(work, deployment, report, tasks).run(operations)
        except* AssertionError as broken:
            report.failures += map(str, broken.exceptions)
        except* Exception as broken:
            report.failures += ["".join(format_exception(each)) for each in broken.exceptions]
        report.logs = [server.log for server in deployment.servers]
    # Every fault here is one that Laneway expects, so none may end in a traceback.
    raised = dict.fromkeys(_TRACEBACK.findall(_GROUP_MARGIN.sub("", "".join(report.logs))))
    report.failures += [f"a server logged {error}" for error in raised]
    report.operations, report.seconds = work.done, time.monotonic() - began
    return report


class _Trial:
    def __init__(self, work, deployment, report, tasks):
        self.work, self.deployment, self.report, self.tasks = work, deployment, report, tasks
        self.tally = report.tally
        # Apart from the work's, so that timing cannot change what people do.
        self.random = Random(f"faults {report.seed}")
        self.subscriber = Subscriber(deployment.servers, self.tally)
        self.weathers = {
            each: Weather(Random(f"{each.name} {report.seed}"), each, self.tally)
            for each in work.simulators
        }
        self.writers = Writers(
            Random(f"writes {report.seed}"), work, deployment.servers, self.weathers, self.tally
        )
        self.running = {}

    async def run(self, operations):
        following = self.tasks.create_task(self.subscriber.follow())
        deployment, work = self.deployment, self.work
        await deployment.sweep()
        await self._race()
        await self._storm(operations)

        await deployment.settle()
        announced = [change for change in work.changes() if change.announced]
        await self._check("quiet", partial(unmet, announced))
        await deployment.sweep()
        listed = [change for change in work.changes() if change.title]
        await self._check("the sweep", partial(unmet, listed))
        await self._delete_during_downtime()
        await self._check("the downtime", partial(unmet, work.changes()))
        await deployment.sweep(full=True)
        board = await self._check("the audit", partial(differences, expected_board(work)))

        self.report.failures += await check_writes(
            self.writers.ledger, work, deployment.servers[0], self.tally
        )

        self.tally["changes checked before the sweep"] = len(announced)
        self.tally["changes checked before the audit"] = len(listed)
        self.tally["cards compared"] = len(cards := board.cards())
        self.tally["links compared"] = sum(len(card.links) for card in cards.values())
        for name in ("parent", "cycle", "estimate", "due", "reviewers", "conflicting"):
            self.tally[f"cards compared that have: {name}"] = sum(
                bool(getattr(card, name)) for card in cards.values()
            )
        if await read_board(deployment.servers[1]) != board:
            self.report.failures.append("the two servers give different boards")
        with suppress(AssertionError):
            await eventually(lambda: not self.subscriber.differences(board), 15)
        self.report.failures += [*self.subscriber.complaints, *self.subscriber.differences(board)]
        following.cancel()

    async def _check(self, stage, judge):
        """At rest, but for the retry of a failed sweep: a board that moved is read again."""
        server = self.deployment.servers[0]
        while True:
            revision = await server.query(_REVISION)
            board = await read_board(server)
            if revision == await server.query(_REVISION):
                break
        cards = board.cards()
        self.report.wrong[stage] = len(differences(expected_board(self.work), cards))
        self.report.failures += [f"after {stage}: {x}" for x in judge(cards) + board.miscounts()]
        return board

    async def _race(self):
        """At each provider, a cold start's pages wait until newer reads are on the board."""
        server = self.deployment.servers[0]

        async def is_cold(simulator):
            found = await server.query(_WATERMARKS, name=self.work.scopes[simulator][RACED])
            return not found["searchScopes"]["nodes"][0]["watermark"]

        async def overtake(issue, call):
            simulator = issue.simulator
            if call.purpose == "listing" and await is_cold(simulator):
                # GitHub tells time in seconds.
                simulator.skew += timedelta(seconds=1)
                title = f"{issue.name}, overtaking {len(simulator.calls)}"
                simulator.edit_issue(issue.id, title=title)
                issue.change.title = title
                await simulator.deliver()
                await eventually(lambda: self.subscriber.shows(title), PATIENCE)
                self.tally["pages overtaken on purpose"] += 1

        issues = []
        for simulator in self.work.simulators:
            own = (each for each in self.work.issues if each.simulator is simulator)
            issues.append(issue := next(each for each in own if each.scope == RACED))
            simulator.webhook_url = f"{self.deployment.servers[1].url}/webhooks/{simulator.name}"
            simulator.after = partial(overtake, issue)
            raced = self.work.scopes[simulator][RACED]
            await server.query(_ENABLE, provider=simulator.name.upper(), repo=raced)
        await self.deployment.settle()
        await self._check("the race", partial(unmet, [issue.change for issue in issues]))

    async def _delete_during_downtime(self):
        """Nobody asks for anything afterwards: the servers must know that they were away."""
        async with self.deployment.down():
            for simulator in self.work.simulators:
                own = (each for each in self.work.issues if each.simulator is simulator)
                shown = (each for each in own if each.scope != OUTSIDE and not each.hidden_by)
                self.work.delete_issue(next(shown))
                simulator.outbox.clear()
                self.tally["deletions during downtime"] += 1
        await self.deployment.settle()

    async def _storm(self, operations):
        post = Post(
            Random(f"post {self.report.seed}"), self.deployment.servers, self.tally, self.tasks
        )
        plan, asking = self._plan(operations), []
        for weather in self.weathers.values():
            weather.begin()
        for number in range(operations):
            for place, fault in plan[number]:
                # One fault at a time in one place. People wait, so a slow machine skips none.
                if place in self.running:
                    await self.running[place]
                self.running[place] = self.tasks.create_task(fault())
            if number == int(SWEPT_SHARE * operations):
                await asyncio.gather(*self.running.values())
            if number % WRITES_APART == 0:
                asking.append(self.tasks.create_task(self.writers.write()))
            # What Laneway's writes have announced is no news of the next operation.
            post.take(self.work.simulators, None)
            post.take(self.work.simulators, self.work.step())
            await post.make_room()
            await asyncio.sleep(SECONDS_APART)
        await asyncio.gather(*asking)
        await post.finish()
        for weather in self.weathers.values():
            weather.end()

    def _plan(self, operations):
        """By the number of the operation before which each fault begins."""
        random, rounds = self.random, max(1, operations // 1000)
        machines = [partial(self._kill, (self.report.seed // 2 + n) % 2) for n in range(rounds)]
        machines += [partial(self._restart, (self.report.seed + n) % 2) for n in range(rounds)]
        places = {"machines": machines, "clocks": [self._jump_clocks] * 8}
        places["sweeps"] = [self._ask_for_sweep] * (operations // 100)
        for simulator, weather in self.weathers.items():
            kinds = ["throttle", "outage", "expired token"]
            kinds += ["stale search"] if hasattr(simulator, "hold_search") else []
            places[simulator] = [
                partial(weather.spell, kind, self._ask_for_sweep) for kind in kinds
            ]
            places[simulator].append(partial(self.writers.refusals, simulator))
            places[simulator].append(
                partial(weather.hang, self._ask_for_sweep, self._is_said_to_hang)
            )
        plan = defaultdict(list)
        for place, faults in places.items():
            random.shuffle(faults)
            for number, fault in enumerate(faults):
                share = (number + random.uniform(0.2, 0.8)) / len(faults)
                plan[int(share * SWEPT_SHARE * operations)].append((place, fault))
        return plan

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
