import pytest


@pytest.fixture
async def rig(rig_for, linear, github):
    """RIG, OPS, acme/web and acme/api are enabled, and past their cold starts."""
    rig = await rig_for(linear, github)
    await rig.sync()
    return rig
