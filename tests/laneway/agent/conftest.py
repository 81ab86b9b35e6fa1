import pytest
import pytest_asyncio

from tests.laneway.agent.deployment import open_deployment, own_database
from tests.laneway.agent.projects import Project


def bare_team(linear):
    for name in ("In Review", "Blocked"):
        linear.remove_state("BARE", name)
    linear.workspace.teams["RIG"].add_state("QA", "started")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def deployment(cluster_url, template, tmp_path_factory):
    """One server and one runner, Ryo's, for all of a module's tests."""
    directory, teams = tmp_path_factory.mktemp("deployment"), ("RIG", "BARE", "FREE")
    async with (
        own_database(cluster_url, template, "tickets") as url,
        open_deployment(
            url,
            directory,
            teams=teams,
            before=bare_team,
            agent_completes="FREE",
            agent_daily_runs=4,
        ) as deployment,
    ):
        (deployment.workspace / "projects" / "hr").mkdir()
        await deployment.start_runner(
            "Ryo",
            *("--concurrency=2", "--quick-failure=0.0001s", "--project=Mapped=projects/hr"),
            "--pass-env=model_key",
            f"--allow-clone={deployment.forge.as_uri()}",
            """--after-success=sh -c 'echo ran >> published; test ! -e unpublishable'""",
            env={"LINEAR_API_KEY": "hunter2", "GITHUB_TOKEN": "hunter2", "MODEL_KEY": "its own"},
        )
        yield deployment


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
