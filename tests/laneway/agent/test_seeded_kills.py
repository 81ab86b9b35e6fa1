"""Four runners and 200 tickets, with processes killed and replies lost at seeded moments."""

import asyncio
import signal
from collections import Counter
from random import Random

import pytest

from tests.laneway.agent.deployment import open_deployment
from tests.laneway.agent.processes import processes_with
from tests.laneway.agent.scripts import HOLD, REVIEW, first, reports
from tests.support import eventually

SEED, TICKETS, RUNNERS = 7, 200, 4
LONGEST_STANDSTILL = 60
# Notes any earlier run of its ticket that is still alive.
WITNESS = """exec 9> "$RECORD.lock"; flock --nonblock 9 || echo twice >> "$RECORD.twice"
"""
SCRIPTS = {
    "review": REVIEW,
    "blocked": reports("blocked", reason=["No rates."]),
    "fails once": first("exit 1", REVIEW),
    "fails always": "exit 1",
    # A server's restart may end a run first, so it holds until its runner has really been killed.
    "runner dies": f'if [ -e "$RECORD.killed" ]; then {REVIEW}; else {HOLD}; fi',
}
KINDS = Counter({"review": 172, "blocked": 12, "fails once": 10, "fails always": 2})
KINDS["runner dies"] = TICKETS - KINDS.total()
OVERLAPS = """
    SELECT a.id FROM attempt a JOIN job ja ON ja.id = a.job_id
    JOIN job jb ON jb.item_id = ja.item_id JOIN attempt b ON b.job_id = jb.id AND b.id <> a.id
    WHERE a.claimed_at <= b.claimed_at AND b.claimed_at < least(a.ended_at, a.lease_until)
"""


class Crew:
    """Each runner has a workspace of its own, so that only leases keep them apart."""

    def __init__(self, deployment):
        self.deployment, self.running = deployment, {}
        self.workspaces = [deployment.directory / f"machine-{number}" for number in range(RUNNERS)]
        for workspace in self.workspaces:
            (workspace / "projects" / "hr").mkdir(parents=True)

    async def replace(self, workspace):
        if workspace in self.running:
            assert await self.running[workspace].stop(signal.SIGKILL) == -signal.SIGKILL
        flags = f"--workspace={workspace}", "--quick-failure=0.0001s"
        self.running[workspace] = await self.deployment.start_runner("Ryo", *flags)


@pytest.mark.timeout(480)
async def test_no_ticket_is_lost_run_twice_at_once_or_told_anything_twice(database_url, tmp_path):
    random = Random(SEED)
    kinds = random.sample(list(KINDS.elements()), TICKETS)
    mishaps = ["runner"] * 4 + ["server"] * 2 + ["reply"] * 24
    schedule = sorted(
        zip(random.sample(range(5, TICKETS - 10), len(mishaps)), mishaps, strict=True)
    )
    settings = {"agent_lease": "3s", "agent_sweep_interval": "5s", "agent_daily_runs": 20}
    async with open_deployment(database_url, tmp_path, **settings) as deployment:
        crew, linear = Crew(deployment), deployment.linear
        tickets = {
            deployment.ticket(
                WITNESS + SCRIPTS[kind],
                body="Directory: projects/hr",
                **random.choice([{}, {"status": "Todo", "labels": ["waiting:agent"]}]),
            ): kind
            for kind in kinds
        }
        doomed = [ticket for ticket, kind in tickets.items() if kind == "runner dies"]
        for workspace in crew.workspaces:
            await crew.replace(workspace)

        async def make_trouble():
            """Gives the number of tickets that have been handed back."""
            for ticket in [each for each in doomed if each.lines("children")]:
                workspace = ticket.directories[-1].parent.parent
                files = workspace / ".laneway" / "runs" / ticket.key.lower()
                if processes_with("LANEWAY_TICKET", f"{files}/"):
                    doomed.remove(ticket)
                    ticket.record("killed").touch()
                    await crew.replace(workspace)
            handed_back = sum(ticket.state in ("In Review", "Blocked") for ticket in tickets)
            while schedule and schedule[0][0] <= handed_back:
                match schedule.pop(0)[1]:
                    case "runner":
                        await crew.replace(random.choice(crew.workspaces))
                    case "server":
                        await deployment.server.kill()
                        await deployment.server.start()
                    case "reply":
                        linear.lose_replies += 1
            return handed_back

        most, loop = 0, asyncio.get_running_loop()
        async with asyncio.timeout(LONGEST_STANDSTILL) as standstill:
            while most < TICKETS:
                await asyncio.sleep(0.05)
                if (handed_back := await make_trouble()) > most:
                    most = handed_back
                    standstill.reschedule(loop.time() + LONGEST_STANDSTILL)
        await deployment.quiet()

        async def all_finished():
            return not await deployment.sql("SELECT FROM job WHERE finished_at IS NULL")

        await eventually(all_finished)
        assert (schedule, doomed, linear.lose_replies) == ([], [], 0)
        assert await deployment.sql(OVERLAPS) == []
        assert len(await deployment.sql("SELECT FROM job")) == TICKETS
        assert len(await deployment.sql("SELECT FROM attempt WHERE outcome = 'EXPIRED'")) >= 4
        owed = await deployment.sql(
            "SELECT provider_id, array_agg(write_back.body ORDER BY position) FROM write_back"
            " JOIN job ON job.id = job_id JOIN item ON item.id = item_id"
            " WHERE write_back.kind = 'COMMENT' GROUP BY 1"
        )
        assert {ticket.id: linear.comments_on(ticket.id) for ticket in tickets} == dict(owed)
        for ticket, kind in tickets.items():
            opening, *retries, last_comment = ticket.said
            assert (opening, set(retries) <= {"continuing"}) == ("started work", True), ticket.said
            assert ticket.state == ("In Review" if last_comment == "It works." else "Blocked")
            # Any ticket may lose all of its attempts to the kills, but none succeeds by them.
            assert ticket.state == "Blocked" or kind not in ("blocked", "fails always")
            assert not ticket.lines("twice")
        assert processes_with("LANEWAY_TICKET", f"{deployment.directory}/") == []
        assert sum(ticket.state == "In Review" for ticket in tickets) >= 180
