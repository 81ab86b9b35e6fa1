import pytest

from fixtures.gitlab import GitLabSimulator
from ingest.providers.gitlab.client import GitLabClient
from ingest.providers.gitlab.settings import GitLabAccount
from tests.support import running


@pytest.fixture
async def gitlab():
    async with running(GitLabSimulator()) as simulator:
        simulator.outbox.clear()
        yield simulator


@pytest.fixture
def client_for(gitlab, wire):
    def connect(**settings):
        return GitLabClient(
            GitLabAccount(**{"token": gitlab.token, "url": gitlab.url} | settings), wire
        )

    return connect


@pytest.fixture
def client(client_for):
    return client_for()


@pytest.fixture
async def rig(rig_for, gitlab):
    return await rig_for(gitlab)
