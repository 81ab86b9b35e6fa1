"""One run: a cold start, a staged race, the storm; then quiet, a sweep, downtime and an audit."""

import asyncio
import re
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from random import Random
from traceback import format_exception

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from tests.gitea.tracker import GiteaTracker
from tests.support import eventually
from tests.trial.attribution import check_teams
from tests.trial.board import Subscriber, read_board, read_still_board
from tests.trial.deployment import IMPORT, PATIENCE, deployed
from tests.trial.expected import (
    differences,
    expected_board,
    misplaced,
    shown_items,
    unmet,
    up_to_date,
)
from tests.trial.faults import Weather
from tests.trial.jobs import check_jobs
from tests.trial.outcomes import check_writes
from tests.trial.people import People
from tests.trial.storm import Storm
from tests.trial.tickets import AGENT, sign_up_agent
from tests.trial.work import OUTSIDE, RACED, Work

OPERATIONS = 2000
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\n(?: .*\n)*(.*)")
_GROUP_MARGIN = re.compile(r"^ +\| ", re.MULTILINE)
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
        sign_up_agent(gitea)
        people = People(seed, work, report.tally)
        for simulator in simulators:
            simulator.outbox.clear()
        deployment = await stack.enter_async_context(
            deployed(work.scopes, AGENT, database, guarded=guarded)
        )
        try:
            async with asyncio.TaskGroup() as tasks:
                await _Trial(work, people, deployment, report).run(operations, tasks)
        except ExceptionGroup as broken:
            report.failures += _reasons(broken)
        report.logs = [server.log for server in deployment.servers]
    # Every fault here is one that Laneway expects, so none may end in a traceback.
    raised = dict.fromkeys(_TRACEBACK.findall(_GROUP_MARGIN.sub("", "".join(report.logs))))
    report.failures += [f"a server logged {error}" for error in raised]
    report.operations, report.seconds = work.done, time.monotonic() - began
    return report


def _reasons(error):
    if isinstance(error, ExceptionGroup):
        return [reason for each in error.exceptions for reason in _reasons(each)]
    return [str(error) if isinstance(error, AssertionError) else "".join(format_exception(error))]


class _Trial:
    def __init__(self, work, people, deployment, report):
        self.work, self.people, self.deployment, self.report = work, people, deployment, report
        self.tally, self.server = report.tally, deployment.servers[0]
        self.subscriber = Subscriber(
            deployment.servers, self.tally, may_be_reset=people.set_aliases
        )
        self.weathers = {
            each: Weather(Random(f"{each.name} {report.seed}"), each, self.tally)
            for each in work.simulators
        }
        people.connect(deployment.servers, self.weathers)

    async def run(self, operations, tasks):
        following = tasks.create_task(self.subscriber.follow())
        deployment, work, people = self.deployment, self.work, self.people
        await deployment.sweep()
        await self._race()
        serving = tasks.create_task(people.runners.serve())
        storm = Storm(self.report.seed, work, people, deployment, self.weathers, self.tally)
        await storm.run(operations, tasks)
        people.runners.is_calm = True

        await deployment.settle()
        announced = [change for change in work.changes() if change.announced]
        await self._check("quiet", partial(unmet, announced))
        await deployment.sweep()
        await self._let_jobs_end()
        await self.server.query(IMPORT)
        listed = [change for change in work.changes() if change.title]
        # A server that starts under new rules works out every card again, which would hide a fault.
        board = await self._check("the sweep", partial(unmet, listed))
        await self._check_rules_and_jobs("the sweep", board, Counter())
        await self._delete_during_downtime()
        await self._check("the downtime", partial(unmet, work.changes()))
        await deployment.sweep(full=True)
        await self._let_jobs_end()
        serving.cancel()
        board = await self._check("the audit")
        await self._check_rules_and_jobs("the audit", board, self.tally)
        self.report.failures += await check_writes(
            people.writers.ledger, work, self.server, self.tally
        )

        self.tally["changes checked before the sweep"] = len(announced)
        self.tally["changes checked before the audit"] = len(listed)
        self._count(board.cards())
        if await read_board(deployment.servers[1]) != board:
            self.report.failures.append("the two servers give different boards")
        with suppress(AssertionError):
            await eventually(lambda: not self.subscriber.differences(board), 15)
        self.report.failures += [*self.subscriber.complaints, *self.subscriber.differences(board)]
        following.cancel()

    async def _check(self, stage, judge=None):
        """With no `judge`, every difference from the providers is a failure."""
        board, _ = await read_still_board(self.server)
        cards = board.cards()
        wrong = differences(self._expected(cards), cards)
        self.report.wrong[stage] = len(wrong)
        self._fail(stage, (judge(cards) if judge else wrong) + board.miscounts())
        return board

    async def _check_rules_and_jobs(self, stage, board, tally):
        """Lanes and teams are judged on the cards that have caught up with their providers."""
        people, cards = self.people, board.cards()
        expected, shown = self._expected(cards), shown_items(self.work)
        # No delivery tells of what the agent writes after the storm.
        tickets = {each.key for each in people.owners.tickets} if stage != "the audit" else set()
        current = up_to_date(expected, cards) - tickets
        self._fail(stage, misplaced(expected, cards, current))
        catalog, name_of = people.organisers.catalog(), people.provider_teams.name_of
        items = {key: shown[key] for key in current}
        self._fail(stage, await check_teams(self.server, items, self.work, catalog, name_of, tally))
        self._fail(stage, await check_jobs(people.owners.tickets, self.server, tally))
        self.tally[f"lanes and teams compared after {stage}"] = len(current)

    async def _let_jobs_end(self):
        """One sweep must be enough to stop a run whose ticket was taken away."""
        tickets = self.people.owners.tickets

        def going():
            return [each for each in tickets if not all(run.is_over for run in each.runs)]

        with suppress(AssertionError):
            await eventually(lambda: not any(each.is_withheld for each in going()), PATIENCE / 2)
        left = [each for each in going() if each.is_withheld]
        self.report.failures += [f"{each} was taken away, and its run goes on" for each in left]
        self.people.runners.gives_up = True
        await self.deployment.settle(jobs=True)
        await eventually(lambda: not going(), PATIENCE)

    def _expected(self, cards):
        return expected_board(self.work, self.people.arrangers.lanes_of, cards)

    def _fail(self, stage, lines):
        self.report.failures += [f"after {stage}: {line}" for line in lines]

    def _count(self, cards):
        self.tally["cards compared"] = len(cards)
        self.tally["links compared"] = sum(len(card.links) for card in cards.values())
        for name in ("parent", "cycle", "estimate", "due", "reviewers", "conflicting"):
            self.tally[f"cards compared that have: {name}"] = sum(
                bool(getattr(card, name)) for card in cards.values()
            )
        for simulator, truth in shown_items(self.work).values():
            if not truth.pull_request:
                self.people.arrangers.count(simulator, truth)

    async def _race(self):
        """At each provider, a cold start's pages wait until newer reads are on the board."""
        server = self.server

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
