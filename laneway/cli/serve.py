"""Implements `laneway serve`."""

import asyncio
import gc
import math
from contextlib import suppress
from functools import partial

import structlog

from api.auth.oidc_settings import OidcSettings
from laneway.cli.flags import MirrorFlags, settings_from
from laneway.cli.running import run
from laneway.server import listening
from laneway.settings import connections_of, destinations_of
from laneway.settings.fields import General
from laneway.settings.oidc import NOBODY_ADMITTED
from laneway.wiring import Laneway
from model.access.exposure import is_loopback
from model.errors import Refused
from model.program import PROGRAM
from model.services.access import is_guarded

log = structlog.get_logger()


def serve(
    *,
    host: str | None = None,
    port: int | None = None,
    public_url: str | None = None,
    role: str | None = None,
    log_format: str | None = None,
    agent: list[str] | None = None,
    flags: MirrorFlags | None = None,
) -> None:
    """Mirror the providers and serve the board.

    Parameters
    ----------
    host
        127.0.0.1 by default. Any address but a loopback one needs a token to exist, or sign-in.
    port
        8420 by default.
    public_url
        Where people and providers reach this server, behind a proxy or a tunnel.
    role
        `all` by default. `api` serves and runs no feed; `ingest` runs the feeds and serves only
        webhooks, health checks and metrics.
    log_format
        `text` by default, or `json`.
    agent
        NAME=ACCOUNT: this account's tickets become jobs. Repeat it for each agent and account:
        an email or user id at Linear, jira:accountid:ID, github:LOGIN, gitlab:LOGIN or gitea:LOGIN.
    """
    settings = settings_from(
        flags,
        host=host,
        port=port,
        public_url=public_url,
        role=role,
        log_format=log_format,
        agent=agent,
    )
    general = settings.general
    oidc = general.oidc(settings.environment, signs_in=general.role != "ingest")
    with suppress(KeyboardInterrupt):
        serving = partial(_serve, general, oidc)
        run(settings, serving, connections_of(settings), destinations_of(settings))
    log.info("stopped")


async def _serve(general: General, oidc: OidcSettings | None, laneway: Laneway) -> None:
    sign_in = await laneway.set_up_sign_in(oidc) if oidc else None
    if oidc and not (oidc.admission.members or oidc.admission.admins):
        log.warning(NOBODY_ADMITTED)
    if not is_loopback(general.host) and not await is_guarded(laneway.database):
        raise Refused(
            f"with no token, Laneway listens on loopback only; to listen on {general.host}, first"
            f" run: {PROGRAM} token create NAME --role admin"
        )
    application = laneway.application(
        public_url=general.outside_url, serve_api=general.role != "ingest", sign_in=sign_in
    )
    async with listening(application, general.host, general.port) as url:
        # What was loaded at startup stays, so the collector need not walk it again and again.
        gc.freeze()
        await _warn_of_gaps(laneway)
        only = " (webhooks, health checks and metrics only)" if general.role == "ingest" else ""
        async with asyncio.TaskGroup() as loops:
            loops.create_task(laneway.receive(joined := asyncio.Event()))
            await joined.wait()
            print(f"Laneway is at {url}{only}", flush=True)
            if general.role != "api":
                loops.create_task(laneway.ingest())


async def _warn_of_gaps(laneway: Laneway) -> None:
    if not laneway.workers:
        log.warning(f"no provider has a credential; `{PROGRAM} doctor` says what to set")
    for worker in laneway.workers:
        context = worker.context
        if not context.settings.webhook_secret:
            interval = worker.scheduler.interval_in(await context.mirror.sweeps.state())
            minutes = math.ceil(interval / 60)
            log.warning(
                f"{context.plugin.title} is sweep-only, since it has no webhook secret: its cards"
                f" can be {minutes} minute{'s' * (minutes > 1)} stale; set"
                f" {context.secret_variable}",
                connection=context.connection.name,
            )
