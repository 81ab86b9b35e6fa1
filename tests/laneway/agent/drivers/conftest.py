import pytest

from tests.laneway.agent.drivers.fakes import FakeProgram
from tests.laneway.agent.drivers.streams import Claude, Codex


@pytest.fixture
def claude(tmp_path):
    return FakeProgram(tmp_path, Claude())


@pytest.fixture
def codex(tmp_path):
    return FakeProgram(tmp_path, Codex())


@pytest.fixture(params=["claude", "codex"])
def program(request):
    return request.getfixturevalue(request.param)
