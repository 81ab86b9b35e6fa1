import pytest

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator


@pytest.fixture
async def rig(rig_for):
    writable = {"linear": {"write": True}}
    rig = await rig_for(LinearSimulator(), GitHubSimulator(), accounts=writable)
    await rig.query("mutation { importTeams(provider: LINEAR) { key } }")
    return rig


@pytest.fixture
def github(rig):
    return rig.simulators[1]
