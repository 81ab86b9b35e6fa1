"""`laneway` itself, with shorter waits, and without its order guard if told so."""

import gc
import os
import sys
from dataclasses import replace
from datetime import timedelta

import asyncpg

# These two are most of what a server imports. A process that is forked from here has them already.
import api.app  # noqa: F401
import laneway.cli.serve  # noqa: F401
from ingest.policy import Policy
from ingest.reads import queue_worker
from ingest.sweeps import bulk, scheduler
from laneway.cli import main
from laneway.settings.fields import General
from model.items import upsert_plan
from model.items.order import OrderDecision

_HURRIED = Policy(
    between_scopes=timedelta(),
    key_rest=timedelta(milliseconds=200),
    backoff=timedelta(milliseconds=50),
    lease=timedelta(seconds=2),
    silence=timedelta(seconds=3),
    # Lost deliveries would bring sweeps by themselves, which would hide what a feed has missed.
    sweep_interval=timedelta(hours=1),
    # So that a walk has several segments, and a kill can fall between them.
    segment_size=25,
    batch_size=10,
    backfill_batch_size=2,
)
_HURRIED_AGENTS = {
    "lease": timedelta(seconds=3),
    "backoff": timedelta(milliseconds=100),
    "feedback_quiet": timedelta(milliseconds=500),
    "sweep_interval": _HURRIED.sweep_interval,
    # The limit would hide a ticket that is run again and again.
    "daily_runs": 1000,
}


def last_write_wins(*, digest, stored, **_):
    return OrderDecision.CONFIRM if stored and digest == stored.digest else OrderDecision.WRITE


def _keeping_plans(create_pool):
    """The tables stay small, and planning statements again was most of PostgreSQL's work."""

    def create(url, *, server_settings, **options):
        settings = server_settings | {"plan_cache_mode": "force_generic_plan"}
        kept = {"max_cached_statement_lifetime": 0, "statement_cache_size": 1000}
        return create_pool(url, server_settings=settings, **options | kept)

    return create


def _spend_less():
    """Idle polls, which only back NOTIFY up, would be much of what a short trial costs."""
    asyncpg.create_pool = _keeping_plans(asyncpg.create_pool)
    queue_worker.POLL_SECONDS, scheduler.POLL_SECONDS = 4, 2
    set_up = bulk.BulkWorker.__init__

    def with_longer_backoff(worker, *arguments):
        set_up(worker, *arguments)
        # It polls every five backoffs.
        worker._policy = replace(worker._policy, backoff=timedelta(milliseconds=400))

    bulk.BulkWorker.__init__ = with_longer_backoff


def serve(arguments, environment, output, log, guarded):
    """Become `laneway`, whose standard output is the pipe `output`."""
    os.dup2(output.fileno(), sys.stdout.fileno())
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), sys.stderr.fileno())
    os.chdir("/")
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["laneway", *arguments]
    _spend_less()
    if not guarded:
        upsert_plan.judge = last_write_wins
    General.policy = property(
        lambda general: replace(_HURRIED, agents=replace(general.agents, **_HURRIED_AGENTS))
    )
    main()


# A collection in a forked process would copy every page that these objects are on.
gc.freeze()
