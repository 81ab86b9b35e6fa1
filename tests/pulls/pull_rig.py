"""Ryo's Linear tickets and their pull requests at a forge. The tests play the runner."""

from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import count

from fixtures.linear import LinearSimulator
from tests.support import eventually
from tests.trackers.tracker_rig import TrackerRig

CLAIM = """mutation($token: String!) {
  claimJob(agent: "Ryo", runner: "test", token: $token, wait: 0) {
    budgetLeft paused job { cause }
    ticket { feedback { cause isNew subject body path line log } }
  }
}"""
UNSETTLED = """
    SELECT FROM agent_pull WHERE due_at < now() + interval '5 seconds' OR lease_until IS NOT NULL
    UNION ALL SELECT FROM write_back WHERE status = 'PENDING'
    UNION ALL SELECT FROM pending_read WHERE waiting
"""


class PullRig(TrackerRig):
    """Nothing happens between two calls of `settle`."""

    @classmethod
    async def open(cls, rig_for, forge, write=True, **settings):
        usual = {"feedback_quiet": timedelta(microseconds=1), "daily_runs": 20}
        rig = await super().open(rig_for, LinearSimulator(), forge, write=write, **usual | settings)
        rig.forge, rig.scope, rig.numbers = forge, forge.scope_names[0], count()
        forge.add_code(rig.scope, {"leave.py": "days = 0\n"})
        rig.id = await rig.ticket(title="Carry leave over")
        rig.branch = f"agent/{rig.linear.key_of(rig.id).lower()}"
        return rig

    @property
    def pulls(self):
        return self.forge.pulls_from(self.scope, self.branch)

    @property
    def pull(self):
        return self.pulls[-1]

    @property
    def state(self):
        return self.linear.status_of(self.id)

    @property
    def said(self):
        return [body.removeprefix("🤖 Ryo: ") for body in self.linear.comments_on(self.id)]

    def push(self):
        self.forge.commit_files(self.scope, self.branch, {"leave.py": f"{next(self.numbers)}\n"})
        head, remote = self.forge.head_of(self.scope, self.branch), self.forge.clone_url(self.scope)
        return {"remote": remote, "branch": self.branch, "base": "main", "head": head}

    async def take(self):
        token = f"a-made-up-token-{next(self.numbers)}"
        return (await self.rig.query(CLAIM, token=token))["claimJob"] | {"token": token}

    @asynccontextmanager
    async def attempt(self, outcome="REVIEW", *, pushes=True, **report):
        """Gives the claim while the command would run."""
        claim = await self.take()
        assert (await self.start(claim["token"]))["held"]
        await self.settle()
        yield claim
        report |= {"push": self.push()} if pushes else {}
        await self.finish(claim["token"], outcome, **{"summary": "It works."} | report)
        await self.settle()

    async def work(self, *arguments, **report):
        """Run the next job. Gives its new feedback."""
        async with self.attempt(*arguments, **report) as claim:
            return [each for each in claim["ticket"]["feedback"] if each["isNew"]]

    async def settle(self):
        async def is_settled():
            await self.rig.deliver()
            if await self.rig.sql(UNSETTLED):
                return False
            context = self.rig.worker.context
            waiting = await context.mirror.follow_ups.waiting(context.policy.agents)
            return not any(each.due_in <= 0 for each in waiting) and not await self.rig.sql(
                UNSETTLED
            )

        async with self.running():
            await eventually(is_settled)

    async def causes(self):
        """Gives each job's cause and status, oldest first, once all is quiet."""
        await self.settle()
        return [
            tuple(row)
            for row in await self.rig.sql("SELECT cause, status FROM job ORDER BY serial")
        ]
