"""Implements `laneway recompute`."""

import sys
from uuid import UUID

from rich.console import Console
from rich.progress import Progress

from laneway.cli.flags import DatabaseFlags, settings_from
from laneway.cli.running import run
from laneway.wiring import Laneway
from model.services.teams.catalog_changes import reattribute_all
from model.store.board import kept_counts


def recompute(*, flags: DatabaseFlags | None = None) -> None:
    """Work out every item's team and every kept count again. It calls no provider."""
    items, changed, recounted = run(settings_from(flags), _in_every_tenant)
    print(f"{items:,} recomputed, {changed:,} changed")
    if recounted:
        print("The kept counts were wrong, and have been rebuilt.", file=sys.stderr)


async def _in_every_tenant(laneway: Laneway) -> tuple[int, int, bool]:
    items, recounted = 0, False
    changed: set[UUID] = set()
    with Progress(console=Console(stderr=True), transient=True) as bars:
        bar = bars.add_task("Recomputing", total=None)
        for store in await laneway.stores():
            recounted |= await kept_counts.rebuild(store)
            async for count, altered in reattribute_all(store):
                items += count
                changed |= altered
                bars.update(bar, description=f"Recomputed {items:,}")
    return items, len(changed), recounted
