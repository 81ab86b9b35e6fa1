from functools import partial

import pytest

from tests.model.services.agents.agent_rig import AgentRig


@pytest.fixture
def agent_rig_with(rig_for):
    """`await desk_with(daily_runs=1)`: keywords are `AgentPolicy`'s."""
    return partial(AgentRig.open, rig_for)


@pytest.fixture
async def agent_rig(agent_rig_with):
    return await agent_rig_with()
