"""How many requests each provider's simulator gets for a cold start and for an audit."""

from fixtures.forge import ForgeSimulator
from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from laneway.migrate import migrate
from tests.bench.figures import Figure
from tests.bench.postgres import value

SIMULATORS = {
    "Linear": LinearSimulator,
    "GitHub": GitHubSimulator,
    "GitLab": GitLabSimulator,
    "Jira": JiraSimulator,
}
ITEMS = 1000
# Fewer items to a request than this would be close to fetching them one by one.
LEAST_BATCH = 5


async def measure(lab):
    figures = []
    for name, simulator in SIMULATORS.items():
        cold, audit = await count(lab, simulator(), ITEMS)
        figures.append(
            Figure(
                f"Requests to {name} for {ITEMS:,} items",
                f"cold start {cold}, audit {audit}",
                target=f"in bulk: under {ITEMS // LEAST_BATCH}",
                met=max(cold, audit) < ITEMS / LEAST_BATCH,
            )
        )
    return figures


async def count(lab, simulator, items):
    """Where there are pull requests, every fifth item is an open one."""
    scope = simulator.scope_names[0]
    issues = lab.dataset.issues(range(2 * items))
    async with lab.database() as url:
        await migrate(url)
        async with lab.rig(url, simulator, [scope]) as rig:
            for index in range(items):
                content = issues[index].content
                fields = {"title": content.title, "body": content.body}
                if isinstance(simulator, ForgeSimulator) and index % 5 == 0:
                    simulator.open_pull(scope, branch=f"work-{index}", **fields)
                else:
                    simulator.create_issue(scope, labels=content.labels, **fields)
            counts = []
            for full in (False, True):
                simulator.calls.clear()
                assert await rig.sync(full=full) == {}
                counts.append(len(simulator.calls))
        assert await value(url, "SELECT count(*) FROM card WHERE state <> 'ARCHIVED'") == items
    return counts
