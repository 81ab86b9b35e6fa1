import pytest

from fixtures.gitlab import GitLabSimulator
from ingest.providers.gitlab.client import GitLabClient
from ingest.providers.gitlab.settings import GitLabSettings
from tests.support import running


@pytest.fixture
async def gitlab():
    async with running(GitLabSimulator()) as simulator:
        simulator.outbox.clear()
        yield simulator


@pytest.fixture
def client_for(gitlab, http_context):
    def connect(**settings):
        return GitLabClient(
            GitLabSettings(**{"token": gitlab.token, "url": gitlab.url} | settings), http_context
        )

    return connect


@pytest.fixture
def client(client_for):
    return client_for()


@pytest.fixture
async def rig(rig_for, gitlab):
    return await rig_for(gitlab)
