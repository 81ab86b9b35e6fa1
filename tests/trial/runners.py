"""Runners that claim, work and report through the API, each run with a fate and a record."""

import asyncio
import itertools
import time
from dataclasses import dataclass

from tests.trial.tickets import AGENT

_RUNNERS = 2
# A silent runner wakes after this long, which is longer than its lease.
_SILENCE_SECONDS = 5
# Those in capitals are reported as they are.
_FATES = ["FAILED", "RELEASED", "cut off", "taken away", "taken and released", "BLOCKED"]
_FATES += ["REVIEW"] * 3
_CLAIM = """mutation($agent: String!, $runner: String!, $secret: String!) {
    claimJob(agent: $agent, runner: $runner, token: $secret, wait: 2) { job { id title } }
}"""
_START = """mutation($secret: String!, $name: String!) {
    lease: startAttempt(token: $secret, directory: $name) { held }
}"""
_HEARTBEAT = """mutation($secret: String!, $wait: Float!) {
    lease: heartbeat(token: $secret, wait: $wait) { held }
}"""
_FINISH = """mutation($secret: String!, $report: Report!) {
    finishAttempt(token: $secret, report: $report) { accepted }
}"""


@dataclass(eq=False)
class Run:
    """Its times are by the trial's own clock.

    The server held it as the ticket's run from `granted_at`, or earlier, until `held_at`, or later.
    """

    name: str
    asked_at: float
    granted_at: float
    held_at: float
    has_started: bool = False
    is_over: bool = False
    # The outcome that the runner reported, and whether the server took it.
    outcome: str | None = None
    is_accepted: bool = False
    reported_at: float = 0

    @property
    def completes(self):
        return self.is_accepted and self.outcome in ("REVIEW", "BLOCKED")


class Runners:
    """Like the real runner, they repeat a request with the same token until it is answered."""

    def __init__(self, random, owners, client, tally):
        self._random, self._owners, self._client, self._tally = random, owners, client, tally
        self._numbers = itertools.count(1)
        # Every fate comes in turn, so that a short run leaves none out.
        self._fates = itertools.cycle(random.sample(_FATES, len(_FATES)))
        # In the calm after the storm, every new run ends well.
        self.is_calm = False
        # A run that was waiting to be stopped waits no longer.
        self.gives_up = False

    async def serve(self):
        """Until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            for number in range(_RUNNERS):
                tasks.create_task(self._claim(f"runner-{number}", tasks))

    async def _claim(self, runner, tasks):
        while True:
            name, asked_at = f"run-{next(self._numbers)}-of-the-trial", time.monotonic()
            claim = await self._client.insist(
                _CLAIM, agent=AGENT, runner=runner, secret=_secret(name)
            )
            if job := claim["claimJob"]["job"]:
                title = job["title"].partition(",")[0]
                tickets = [each for each in self._owners.tickets if each.item.name == title]
                assert tickets, f"{title} has a job, and was never the agent's"
                now = time.monotonic()
                tickets[0].runs.append(run := Run(name, asked_at, now, now))
                tasks.create_task(self._work(tickets[0], run))

    async def _work(self, ticket, run):
        fate = "REVIEW" if self.is_calm else next(self._fates)
        is_held = run.has_started = await self._renew(run, _START, name=run.name)
        for _ in range(self._random.randrange(4)):
            is_held = is_held and await self._renew(run, _HEARTBEAT, wait=0.3)
        if is_held and fate == "cut off":
            self._tally["runners cut off"] += 1
            await asyncio.sleep(_SILENCE_SECONDS)
            await self._renew(run, _HEARTBEAT, wait=0)
        elif is_held and fate == "taken away" and self._may_withhold(ticket):
            ticket.is_withheld = True
            self._owners.take(ticket)
            while is_held and not self.gives_up:
                is_held = await self._renew(run, _HEARTBEAT, wait=1)
            self._tally["runs stopped because their ticket was taken away"] += not is_held
        elif fate == "taken and released" and self._may_withhold(ticket):
            # The job is back in the queue before the server can have heard, so its claim must see.
            self._owners.take(ticket)
            fate = "RELEASED"
        # A runner that has lost its lease reports all the same, and must be refused.
        run.outcome = fate if fate.isupper() else "REVIEW"
        report = {"outcome": run.outcome, "summary": run.name, "error": "It broke."}
        run.reported_at = time.monotonic()
        receipt = await self._client.insist(_FINISH, secret=_secret(run.name), report=report)
        run.is_accepted, run.is_over = receipt["finishAttempt"]["accepted"], True
        self._tally[
            f"reports accepted: {run.outcome}" if run.is_accepted else "reports refused"
        ] += 1

    def _may_withhold(self, ticket):
        """A hand-over from the board may still be on its way, and would give the ticket back."""
        on_board = any(each.kind == "give on the board" for each in ticket.acts)
        return ticket.is_agents and not on_board and not self.is_calm

    async def _renew(self, run, mutation, **variables):
        sent_at = time.monotonic()
        answer = await self._client.insist(mutation, secret=_secret(run.name), **variables)
        if is_held := answer["lease"]["held"]:
            run.held_at = max(run.held_at, sent_at)
        return is_held


def _secret(name):
    return f"made-up-token-for-{name}"
