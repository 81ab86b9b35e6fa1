import pytest


@pytest.fixture
async def rig(rig_for, linear, github):
    """RIG, OPS, acme/web and acme/api are enabled. Nothing has been read yet."""
    return await rig_for(linear, github)
