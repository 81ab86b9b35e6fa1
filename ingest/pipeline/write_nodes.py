"""These shared nodes make up a batch's one transaction, from its lock to its commit.

`attribute`, `resolve` and `measure` run between `link_prs` and `acknowledge`. People's edits need
them too, so they are in `model.services`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import AsyncExitStack
from uuid import UUID

from ingest.dag.runner import Trace
from ingest.pipeline.batch import FEW_ITEMS, Batch, StatedLinks, set_aside_in
from ingest.pipeline.request import ReadRequest
from ingest.policy import Policy
from model.ids import ascending_ids
from model.items.item import ItemSnapshot
from model.items.keys import Handle
from model.items.upsert_plan import UpsertPlan, UpsertPlanner
from model.items.words import LONG_TEXT, searchable
from model.links.link_plan import plan_links
from model.services.mirror import Mirror
from model.store.db.changes import Change
from model.sync.read import Touched
from model.sync.run import Feed

# It records a feed's progress, given what was set aside, and returns the items that are finished.
SaveProgress = Callable[[Change, Collection[str]], Awaitable[Sequence[Handle]]]


async def lock(
    translate: Batch[ItemSnapshot], mirror: Mirror, cause: str, transaction: AsyncExitStack
) -> Change:
    """Begin the transaction, and wait for the tenant's lock."""
    changing = mirror.changing_batch(cause, is_small=len(translate) <= FEW_ITEMS)
    return await transaction.enter_async_context(changing)


async def upsert(
    translate: Batch[ItemSnapshot],
    request: ReadRequest,
    query_version: int,
    mirror: Mirror,
    change: Change,
) -> UpsertPlan:
    """Store each read that is newer than its row, and leave a tombstone for what is gone."""
    if not translate:
        return UpsertPlan()
    items, placed = mirror.items(change), await mirror.scopes.place(change.tx, translate.items)
    handles = [*(each.snapshot.handle for each in placed), *(g.handle for g in translate.gone)]
    ids = [handle.provider_id for handle in handles if handle.provider_id]
    keys = [str(handle.key) for handle in handles if handle.key]
    stored, tombstones = await items.stored(ids, keys), await items.tombstones([*ids, *keys])

    planner = UpsertPlanner(stored, tombstones, request.began.number, by_id=request.by_id)
    plan = planner.plan(placed, translate.gone, request.moved, ascending_ids())

    plan.rekeyed |= await items.save(plan, request.began, query_version)
    plan.changed = set(change.to_log)
    await _flush_if_few(change, plan)
    return plan


async def index(upsert: UpsertPlan, mirror: Mirror, change: Change) -> list[UUID]:
    """Add the words of each item that was written to the search index."""
    snapshots = [write.snapshot for write in upsert.writes]
    if any(len(each.body) > LONG_TEXT for each in snapshots):
        words = await asyncio.to_thread(list, map(searchable, snapshots))
    else:
        words = await change.tx.meanwhile(searchable, snapshots)
    ids = [write.id for write in upsert.writes]
    mirror.search_index.add(change.tx, dict(zip(ids, words, strict=True)))
    await _flush_if_few(change, upsert)
    return ids


async def link_prs(
    upsert: UpsertPlan,
    request: ReadRequest,
    mirror: Mirror,
    change: Change,
    *sources: Batch[StatedLinks],
) -> Touched:
    """Replace the links that each item states, and attach those that were waiting for it."""
    links, ids = mirror.links(change), [item.id for item in upsert.accepted]
    stored = await links.stated_by([id for id in ids if id not in upsert.new])

    stated = [{each.handle.provider_id: each.links for each in s.items} for s in sources]
    plan = plan_links(upsert.accepted, stated, stored, request.on_demand)

    await links.remove(plan.removed)
    await links.rebind(upsert.rekeyed)
    await links.add(plan.added)
    await links.fetch_waiting(keys=plan.wanted)
    change.to_resolve.update(ids)
    return Touched(
        set(change.to_resolve), set(change.to_log), [*upsert.read_again, *plan.read_again]
    )


async def acknowledge(
    request: ReadRequest, trace: Trace, save_progress: SaveProgress, change: Change
) -> Sequence[Handle]:
    """Take the keys that were read off the queue, or save how far the walk has come."""
    return await save_progress(change, set_aside_in(trace.values))


async def requeue(
    upsert: UpsertPlan,
    link_prs: Touched,
    trace: Trace,
    request: ReadRequest,
    feed: Feed,
    policy: Policy,
    leaves_out_backlog: bool,
    mirror: Mirror,
    change: Change,
) -> list[Handle]:
    """Queue the items that need another read, with a backoff for those that were set aside."""
    set_aside = set_aside_in(trace.values)
    asked = {handle.id_or_key for handle in request.handles}
    unasked = [each.handle for name, each in set_aside.items() if name not in asked]
    await mirror.queue.enqueue(change.tx, [*link_prs.read_again, *unasked], feed)
    errors = {name: each.error for name, each in set_aside.items()}
    await mirror.queue.back_off(change.tx, errors, policy.backoff, set_aside=True)
    # An epic may lie untouched in the backlog while its children are worked on.
    if leaves_out_backlog and (parent_ids := upsert.parents_of_open_items):
        missing = await mirror.items(change).unknown(parent_ids)
        await mirror.queue.enqueue(change.tx, map(Handle, missing), Feed.AUDIT)
    return [*link_prs.read_again, *(each.handle for each in set_aside.values())]


async def commit(mirror: Mirror, transaction: AsyncExitStack) -> None:
    """Commit the whole batch, and wake those who follow the change log."""
    await transaction.aclose()
    mirror.search_index.merge_if_due()


async def _flush_if_few(change: Change, plan: UpsertPlan) -> None:
    """Keep a small batch's writes in their own step. A large one's run on beside later steps."""
    if len(plan.writes) <= FEW_ITEMS:
        await change.tx.flush()
