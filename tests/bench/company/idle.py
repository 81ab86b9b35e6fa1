"""What one round of sweeping costs a company in which nothing has changed."""

from dataclasses import dataclass

from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from tests.bench.company import data, mirror
from tests.bench.company.github import MeteredGitHub
from tests.bench.postgres import value
from tests.support import statements_in

LINEAR_REQUESTS_AN_HOUR = 2500
# On gitlab.com's Free plan.
GITLAB_REQUESTS_A_MINUTE = 100
_LOG = "SELECT max(revision) FROM change"


@dataclass(frozen=True)
class Round:
    """Only GitHub charges `points`."""

    requests: int
    points: int
    statements: int


async def github(lab, size, repositories, *, named=False):
    async with MeteredGitHub() as simulator:
        company = data.repositories(simulator, repositories)
        scopes = company.scopes if named else [f"{data.OWNER}/*"]
        async with mirror.filled(lab, company, scopes) as url:
            simulator.limit(size)
            return await _round(url, company, scopes)


async def gitlab(lab, size, projects):
    async with GitLabSimulator() as simulator:
        company, scopes = data.repositories(simulator, projects), [f"{data.OWNER}/*"]
        async with mirror.filled(lab, company, scopes) as url:
            # The requests that filled the mirror fell in an earlier window.
            simulator._window = 0
            simulator.requests_per_window = size.budget(GITLAB_REQUESTS_A_MINUTE)
            return await _round(url, company, scopes)


async def linear(lab, size, teams, repositories):
    async with LinearSimulator() as simulator:
        company = data.teams(simulator, teams, repositories)
        async with mirror.filled(lab, company, company.scopes) as url:
            simulator.requests_per_hour = size.budget(LINEAR_REQUESTS_AN_HOUR)
            return await _round(url, company, company.scopes)


async def jira(lab, projects, repositories):
    async with JiraSimulator() as simulator:
        company = data.teams(simulator, projects, repositories)
        async with mirror.filled(lab, company, company.scopes) as url:
            return await _round(url, company, company.scopes)


async def _round(url, company, scopes):
    """The second of two, since a process asks some things only once."""
    simulator = company.simulator
    async with mirror.default_rig(url, company, scopes) as rig:
        ids = {scope.id for scope in await rig.worker.context.mirror.scopes.all()}

        def counts():
            return len(simulator.calls), getattr(simulator, "points", 0)

        async def sweep():
            reports = await rig.worker.scheduler.sweep(ids)
            await rig.drain()
            assert {report.scope_id for report in reports if not report.error} == ids

        logged = await value(url, _LOG)
        for _ in range(2):
            before = counts()
            # This leaves out the lease's renewals, which follow the clock: one a second.
            statements = await statements_in(sweep())
        spent = Round(*(now - then for now, then in zip(counts(), before, strict=True)), statements)
    assert await value(url, _LOG) == logged, "an idle round changed the mirror"
    assert not getattr(simulator, "refused_for_budget", 0)
    return spent
