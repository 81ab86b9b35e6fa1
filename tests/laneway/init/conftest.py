import pytest

from fixtures.github import GitHubSimulator
from tests.support import running


@pytest.fixture
async def github():
    async with running(GitHubSimulator()) as simulator:
        yield simulator
