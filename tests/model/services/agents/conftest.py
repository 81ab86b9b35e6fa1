from functools import partial

import pytest

from tests.model.services.agents.agent_rig import Desk


@pytest.fixture
def desk_with(rig_for):
    """`await desk_with(daily_runs=1)`: keywords are `AgentPolicy`'s."""
    return partial(Desk.open, rig_for)


@pytest.fixture
async def desk(desk_with):
    return await desk_with()
