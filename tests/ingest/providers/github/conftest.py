import pytest

from fixtures.github import GitHubSimulator
from tests.ingest.providers.github.steps import client_of
from tests.support import running


@pytest.fixture
async def github():
    async with running(GitHubSimulator()) as simulator:
        yield simulator


@pytest.fixture
def client(github, http_context):
    return client_of(github, http_context)


@pytest.fixture
async def rig(rig_for):
    return await rig_for(GitHubSimulator())
