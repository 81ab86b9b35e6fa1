import pytest

from tests.rig import settings_of
from tests.support import running


@pytest.fixture
async def rig(rig_for, linear):
    return await rig_for(linear)


@pytest.fixture
async def connect(linear, http_context):
    """Makes clients of a running simulator; keywords override the account's settings."""

    def client(**settings):
        plugin, account = settings_of(linear, **settings)
        return plugin.connect(account, http_context)

    async with running(linear):
        yield client


@pytest.fixture
def source(connect):
    return connect()
