"""Four runners and 200 tickets at five trackers, with seeded kills and lost replies.

Some of the tickets change code, at each of the three forges.
"""

import asyncio
import re
import signal
from collections import Counter
from itertools import cycle
from random import Random

import pytest

from fixtures.code_host import git_credentials
from fixtures.jira import JiraSimulator
from tests.laneway.agent.deployment import open_deployment
from tests.laneway.agent.processes import processes_with
from tests.laneway.agent.repositories import git
from tests.laneway.agent.scripts import HOLD, REVIEW, first, reports
from tests.pulls.forges import FORGES, forge_named
from tests.support import eventually
from tests.trackers.tracker_rig import place_of

SEED, TICKETS, RUNNERS = 7, 200, 4
LONGEST_STANDSTILL = 60
# GitHub takes one write a second, and Gitea is real.
SHARES = Counter({"linear": 130, "jira": 25, "gitlab": 25, "gitea": 12, "github": 8})
LOST_REPLIES = Counter({"linear": 14, "jira": 4, "gitlab": 4, "gitea": 4, "github": 4})
# Notes any earlier run of its ticket that is still alive.
WITNESS = """exec 9> "$RECORD.lock"; flock --nonblock 9 || echo twice >> "$RECORD.twice"
"""
SCRIPTS = {
    "review": REVIEW,
    "blocked": reports("blocked", reason=["No rates."]),
    "fails once": first("exit 1", REVIEW),
    "fails always": "exit 1",
    # A server's restart may end a run first, so it holds until its runner has really been killed.
    "publishes": f'echo "$RECORD" > work; {REVIEW}',
    "runner dies": f'if [ -e "$RECORD.killed" ]; then {REVIEW}; else {HOLD}; fi',
}
KINDS = Counter({"review": 163, "publishes": 9, "blocked": 12, "fails once": 10, "fails always": 2})
KINDS["runner dies"] = TICKETS - KINDS.total()
OVERLAPS = """
    SELECT a.id FROM attempt a JOIN job ja ON ja.id = a.job_id
    JOIN job jb ON jb.item_id = ja.item_id JOIN attempt b ON b.job_id = jb.id AND b.id <> a.id
    WHERE a.claimed_at <= b.claimed_at AND b.claimed_at < least(a.ended_at, a.lease_until)
"""


def handed_back_as(ticket):
    return place_of(ticket.tracker, ticket.id) & {"in review", "blocked"}


def words(comments):
    return [re.findall(r"\w+", comment) for comment in comments]


class Crew:
    """Each runner has a workspace of its own, so that only leases keep them apart."""

    def __init__(self, deployment, forges):
        self.deployment, self.forges, self.running = deployment, forges, {}
        self.workspaces = [deployment.directory / f"machine-{number}" for number in range(RUNNERS)]
        for workspace in self.workspaces:
            (workspace / "projects" / "hr").mkdir(parents=True)

    async def replace(self, workspace):
        if workspace in self.running:
            assert await self.running[workspace].stop(signal.SIGKILL) == -signal.SIGKILL
        flags = f"--workspace={workspace}", "--quick-failure=0.0001s"
        for forge in self.forges:
            if not (clone := workspace / "projects" / forge.name).exists():
                git(workspace, "init", clone)
                git(clone, "remote", "add", "origin", forge.clone_url(forge.scope_names[0]))
        env = git_credentials(self.forges)
        self.running[workspace] = await self.deployment.start_runner("Ryo", *flags, env=env)

    async def replace_dead(self):
        for workspace, runner in list(self.running.items()):
            if runner.process.returncode is not None:
                await self.replace(workspace)
        if self.deployment.server.process.returncode is not None:
            await self.deployment.server.kill()
            await self.deployment.server.start()


class Saboteur:
    """Once a push or an opening has taken effect, it loses the reply or kills the sender.

    `first_heads` has each branch's first commit there, which no repeated run may add to.
    """

    def __init__(self, crew, forge, tickets, random):
        self.crew, self.forge, self.scope = crew, forge, forge.scope_names[0]
        self.tickets = {f"agent/{ticket.slug}": ticket for ticket in tickets}
        self.planned = {what: random.sample(["lose", "kill"], 2) for what in ("push", "opening")}
        self.first_heads, self.opened = {}, set()
        self.after_write, forge.after_write = forge.after_write, self.strike

    @property
    def heads(self):
        return {branch: self.forge.head_of(self.scope, branch) for branch in self.tickets}

    def strike(self, request):
        if request.path.endswith("/git-receive-pack"):
            for branch, head in self.heads.items():
                if head and self.first_heads.setdefault(branch, head) is head:
                    workspace = self.tickets[branch].directories[-1].parents[2]
                    self._strike("push", self.crew.running[workspace].process)
        elif (
            opened := {x for x in self.first_heads if self.forge.pulls_from(self.scope, x)}
            - self.opened
        ):
            self.opened |= opened
            self._strike("opening", self.crew.deployment.server.process)
        self.after_write(request)

    def _strike(self, what, sender):
        match self.planned[what] and self.planned[what].pop():
            case "lose":
                self.forge.lose_replies += 1
            case "kill" if sender.returncode is None:
                sender.kill()


@pytest.mark.timeout(480)
async def test_no_ticket_is_lost_run_twice_at_once_or_told_anything_twice(
    database_url, tmp_path, request
):
    random = Random(SEED)
    kinds = random.sample(list(KINDS.elements()), TICKETS)
    places = random.sample(list(SHARES.elements()), TICKETS)
    mishaps = ["runner"] * 4 + ["server"] * 2
    forges = [forge_named(name, request) for name in FORGES]
    others = [JiraSimulator(), *forges]
    schedule = sorted(
        zip(random.sample(range(5, TICKETS - 10), len(mishaps)), mishaps, strict=True)
    )
    settings = {"agent_lease": "3s", "agent_sweep_interval": "5s", "agent_daily_runs": 20}
    settings |= {f"{name}_write": "true" for name in FORGES}
    async with open_deployment(database_url, tmp_path, others=others, **settings) as deployment:
        crew, trackers = Crew(deployment, forges), {each.name: each for each in deployment.trackers}
        for forge in forges:
            forge.add_code(forge.scope_names[0], {"README.md": "Leave, managed.\n"})
        hosts = cycle(forges)
        forge_of = {n: next(hosts) for n, kind in enumerate(kinds) if kind == "publishes"}
        tickets = {
            deployment.ticket_at(
                trackers[place],
                WITNESS + SCRIPTS[kind],
                body=f"Directory: projects/{forge_of[n].name if n in forge_of else 'hr'}",
                **random.choice([{"progress": "started"}, {"labels": ["waiting:agent"]}]),
            ): kind
            for n, (kind, place) in enumerate(zip(kinds, places, strict=True))
        }
        published = {ticket: forge_of[n] for n, ticket in enumerate(tickets) if n in forge_of}
        saboteurs = [
            Saboteur(crew, forge, [x for x in published if published[x] is forge], random)
            for forge in forges
        ]
        for name, tracker in trackers.items():
            # Each ticket takes three writes or more.
            tracker.lost_writes = set(random.sample(range(SHARES[name] * 3), LOST_REPLIES[name]))
        working = set(tickets)
        doomed = [ticket for ticket, kind in tickets.items() if kind == "runner dies"]
        for workspace in crew.workspaces:
            await crew.replace(workspace)

        async def make_trouble():
            """Gives the number of tickets that have been handed back."""
            for ticket in [each for each in doomed if each.lines("children")]:
                workspace = ticket.directories[-1].parent.parent
                files = workspace / ".laneway" / "runs" / ticket.slug
                if processes_with("LANEWAY_TICKET", f"{files}/"):
                    doomed.remove(ticket)
                    ticket.record("killed").touch()
                    await crew.replace(workspace)
            await crew.replace_dead()
            working.difference_update(list(filter(handed_back_as, working)))
            handed_back = TICKETS - len(working)
            while schedule and schedule[0][0] <= handed_back:
                match schedule.pop(0)[1]:
                    case "runner":
                        await crew.replace(random.choice(crew.workspaces))
                    case "server":
                        await deployment.server.kill()
                        await deployment.server.start()
            return handed_back

        most, loop = 0, asyncio.get_running_loop()
        async with asyncio.timeout(LONGEST_STANDSTILL) as standstill:
            while most < TICKETS:
                await asyncio.sleep(0.1)
                if (handed_back := await make_trouble()) > most:
                    most = handed_back
                    standstill.reschedule(loop.time() + LONGEST_STANDSTILL)
        await deployment.quiet()

        async def all_finished():
            return not await deployment.sql("SELECT FROM job WHERE finished_at IS NULL")

        await eventually(all_finished)
        assert (schedule, doomed) == ([], [])
        assert [each.planned for each in saboteurs] == [{"push": [], "opening": []}] * len(forges)
        for ticket, forge in published.items():
            scope, branch = forge.scope_names[0], f"agent/{ticket.slug}"
            assert len(forge.pulls_from(scope, branch)) == 1, (ticket.key, ticket.said)
            [pull] = forge.pulls_from(scope, branch)
            assert forge.file_at(scope, branch, "work") == f"{deployment.scripts / ticket.slug}\n"
            assert words(ticket.said[-1:]) == words(
                [f"It works. Pull request: {forge.url_of(pull)}"]
            )
        assert all(each.heads == each.first_heads for each in saboteurs)
        assert all(max(each.lost_writes) < each.writes for each in trackers.values())
        assert await deployment.sql(OVERLAPS) == []
        assert len(await deployment.sql("SELECT FROM job")) == TICKETS
        assert len(await deployment.sql("SELECT FROM attempt WHERE outcome = 'EXPIRED'")) >= 4
        owed = await deployment.sql(
            "SELECT key, array_agg(write_back.body ORDER BY position) FROM write_back"
            " JOIN item ON item.id = item_id WHERE write_back.kind = 'COMMENT' GROUP BY 1"
        )
        # Jira keeps a comment in its own markup, so only the words are compared.
        assert {each.key: words(each.tracker.comments_on(each.id)) for each in tickets} == {
            key: words(bodies) for key, bodies in owed
        }
        for ticket, kind in tickets.items():
            opening, *retries, last_comment = ticket.said
            assert (opening, set(retries) <= {"continuing"}) == ("started work", True), ticket.said
            place = place_of(ticket.tracker, ticket.id)
            assert place == {
                "in review" if (last_comment == "It works." or ticket in published) else "blocked"
            }
            # Any ticket may lose all of its attempts to the kills, but none succeeds by them.
            assert place == {"blocked"} or kind not in ("blocked", "fails always")
            assert not ticket.lines("twice")
        assert processes_with("LANEWAY_TICKET", f"{deployment.directory}/") == []
        assert sum(handed_back_as(ticket) == {"in review"} for ticket in tickets) >= 180
