from dataclasses import dataclass, replace

import aiohttp
import pytest

from laneway.cli.webhooks import install_hooks
from laneway.wiring import ConnectionConfig, connect
from tests.rig import QUICK, settings_of


@dataclass
class Outcome:
    code: int
    out: str


@pytest.fixture
async def install(database, capsys):
    """Runs the command in this process. Further keywords override the account's settings."""

    async def run(
        simulator, scopes=None, *, url="https://board.example.com", confirm=lambda: True, **settings
    ):
        plugin, account = settings_of(simulator, **settings)
        named = simulator.scope_names[:2] if scopes is None else scopes
        config = ConnectionConfig(plugin, account, scopes=named)
        laneway = await connect(database, session, [replace(config, scopes=())], QUICK)
        capsys.readouterr()
        code = await install_hooks(laneway, [config], url, confirm)
        said = capsys.readouterr()
        if secret := account.webhook_secret:
            assert secret.get_secret_value()[:12] not in said.out + said.err
        return Outcome(code, said.out)

    async with aiohttp.ClientSession() as session:
        yield run
