"""The link node."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from ingest.nodes.upsert import Upserted
from ingest.pipeline.batch import Batch, StatedLinks
from ingest.pipeline.request import Request
from ingest.ports import Writer
from model.items.keys import Handle
from model.links.link import StatedLink


@dataclass(frozen=True)
class Touched:
    """The items to resolve. Subscribers hear of the `changed` even if their cards stay put."""

    ids: set[UUID]
    changed: set[UUID]
    read_again: Sequence[Handle] = ()

    def __len__(self) -> int:
        return len(self.ids)


async def link_prs(
    upsert: Upserted, request: Request, store: Writer, *sources: Batch[StatedLinks]
) -> Touched:
    """Replace the links that each item states, and attach those that were waiting for it."""
    by_source = [{each.handle.provider_id: each.links for each in s.items} for s in sources]
    stated = await store.links.stated_by([item.id for item in upsert.accepted])
    added: list[tuple[UUID, StatedLink]] = []
    removed: list[tuple[UUID, StatedLink]] = []
    wanted: set[str] = set()
    doubted = []
    for item in upsert.accepted:
        provider_id, key = item.handle.provider_id, item.handle.key
        if not all(provider_id in source for source in by_source):
            continue  # A link source has set it aside.
        now = {link for s in by_source for link in s[provider_id] if link.other.key != key}
        before = stated.get(item.id, set())
        if now == before:
            continue
        if not item.fresh:
            doubted.append(item.handle)
            continue
        added += [(item.id, link) for link in now - before]
        removed += [(item.id, link) for link in before - now]
        if str(key) not in request.on_demand:
            wanted.update(str(link.other.key) for link in now - before)
    changed = upsert.changed.union(
        await store.links.remove(removed),
        await store.links.rebind(upsert.rekeyed),
        await store.links.add(added),
    )
    await store.links.fetch_waiting(keys=wanted)
    return Touched(changed.union(item.id for item in upsert.accepted), changed, doubted)
