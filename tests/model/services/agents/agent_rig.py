"""A server with the agent Ryo, and the calls that a runner would make."""

import asyncio
import secrets
from contextlib import asynccontextmanager
from datetime import timedelta

from fixtures.linear import LinearSimulator
from model.agents.agent import Agent, AgentPolicy
from tests.support import eventually

RYO = Agent("Ryo", ("ryo@example.com",))
JOB = """id identifier agent status phase detail attempts
history { number outcome error summary output } writeBacks { kind status text error }"""
CLAIM = """
mutation($agent: String!, $token: String!, $wait: Float!, $untilEmpty: Boolean!) {
  claimJob(agent: $agent, runner: "test", token: $token, wait: $wait, untilEmpty: $untilEmpty) {
    open paused lastSummary lease { held seconds } job { id identifier }
    ticket {
      id identifier title description state labels branchName links { url }
      tracker files { name downloadPath outside }
      comments { author body } project { name description labels links { url } }
    }
  }
}
"""


class AgentRig:
    """Write-backs are sent, and leases run out, only while it is `running`."""

    def __init__(self, rig):
        self.rig = rig
        self.linear = rig.simulator

    @classmethod
    async def open(cls, rig_for, linear=None, accounts=None, ingest=None, **settings):
        usual = {"agents": (RYO,), "backoff": timedelta(milliseconds=1)}
        policy = AgentPolicy(**usual | settings)
        rig = await rig_for(
            linear or LinearSimulator(),
            scopes={"linear": ["RIG"]},
            accounts=accounts,
            agents=policy,
            **ingest or {},
        )
        assert await rig.sync() == {}
        return cls(rig)

    async def ticket(self, **fields):
        usual = {"assignee": "ryo", "labels": ["waiting:agent"]}
        id = self.linear.create_issue("RIG", **usual | fields)
        await self.rig.deliver()
        return id

    async def jobs(self, fields=JOB):
        return (await self.rig.query(f"{{ jobs(first: 250) {{ {fields} }} }}"))["jobs"]

    async def statuses(self):
        return [job["status"] for job in await self.jobs("status")]

    async def pending(self):
        jobs = await self.jobs("identifier status")
        return [job["identifier"] for job in jobs if job["status"] == "PENDING"]

    async def idle(self):
        data = await self.rig.query("{ idleTickets { issue { key } why } }")
        return {each["issue"]["key"]: each["why"] for each in data["idleTickets"]}

    async def claim(self, wait=0, token=None, agent="Ryo", until_empty=False):
        token = token or secrets.token_urlsafe()
        data = await self.rig.query(
            CLAIM, agent=agent, token=token, wait=wait, untilEmpty=until_empty
        )
        return data["claimJob"] | {"token": token}

    async def start(self, token, notes=()):
        query = """mutation($token: String!, $notes: [String!]!) {
          startAttempt(token: $token, directory: "/projects/rig", notes: $notes) { held reason }
        }"""
        return (await self.rig.query(query, token=token, notes=notes))["startAttempt"]

    async def heartbeat(self, token, output=None, wait=0):
        query = """mutation($token: String!, $output: String, $wait: Float!) {
          heartbeat(token: $token, output: $output, wait: $wait) { held reason }
        }"""
        return (await self.rig.query(query, token=token, output=output, wait=wait))["heartbeat"]

    async def finish(self, token, outcome="REVIEW", **report):
        query = """mutation($token: String!, $report: Report!) {
          finishAttempt(token: $token, report: $report) { accepted reason }
        }"""
        data = await self.rig.query(query, token=token, report={"outcome": outcome, **report})
        return data["finishAttempt"]

    async def begin(self):
        """Claim and start the next job. Gives the token."""
        claim = await self.claim(wait=20)
        assert (await self.start(claim["token"]))["held"]
        return claim["token"]

    async def run(self, outcome="REVIEW", **report):
        assert (await self.finish(await self.begin(), outcome, **report))["accepted"]

    @asynccontextmanager
    async def running(self, workers=None):
        loops = [asyncio.create_task(x.write_and_dispatch()) for x in workers or self.rig.workers]
        try:
            yield
        finally:
            for each in loops:
                each.cancel()
            await asyncio.wait(loops)

    async def settled(self):
        """Gives the latest job, once all is sent."""
        await self.send_all()
        return (await self.jobs())[0]

    async def send_all(self):
        """Send every write-back, and read what that stirs up."""

        async def all_sent():
            return not await self.rig.sql("SELECT FROM write_back WHERE status = 'PENDING'")

        async with self.running():
            await eventually(all_sent)
        await self.rig.deliver()

    async def control(self, mutation, id, fields="id status phase"):
        query = f"mutation($id: ID!) {{ job: {mutation}(id: $id) {{ {fields} }} }}"
        return await self.rig.post(query, id=id)

    def place_of(self, id):
        issue = self.linear.issue(id)
        return issue.state["name"], issue.labels
