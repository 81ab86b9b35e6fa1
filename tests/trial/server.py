"""`laneway` itself, with shorter waits, and without its order guard if told `unguarded`."""

import sys
from datetime import timedelta

from ingest.policy import Policy
from laneway.cli import main
from laneway.settings.fields import General
from model.items import upsert_plan
from model.items.order import OrderDecision


def last_write_wins(*, digest, stored, **_):
    return OrderDecision.CONFIRM if stored and digest == stored.digest else OrderDecision.WRITE


if __name__ == "__main__":
    if sys.argv.pop(1) == "unguarded":
        upsert_plan.judge = last_write_wins
    hurried = Policy(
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
    )
    General.policy = hurried
    main()
