import pytest


@pytest.fixture
async def rig(rig_for, gitea):
    return await rig_for(gitea)


@pytest.fixture
def shop(gitea):
    return gitea.scope_names[0]
