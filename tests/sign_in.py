"""Servers with sign-in set up, on a rig's database."""

from contextlib import asynccontextmanager

from aiohttp import web

from laneway.settings import load


@asynccontextmanager
async def serving_sign_in(rig, issuer, client_id, secret, *, port=0, **settings):
    """Start as `laneway serve` does with these settings, and yield the server's URL."""
    given = {"oidc_issuer": issuer, "oidc_client_id": client_id, **settings}
    loaded = load(given, {"OIDC_CLIENT_SECRET": secret}, default_file=None)
    sign_in = await rig.laneway.set_up_sign_in(loaded.general.oidc(loaded.environment))
    application = rig.laneway.application(public_url=loaded.general.outside_url, sign_in=sign_in)
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
