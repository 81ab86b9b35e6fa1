"""Decides which links to add and to remove, from what each item's content now states."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from model.items.keys import Handle
from model.items.upsert_plan import Accepted
from model.links.link import StatedLink

OwnedLink = tuple[UUID, StatedLink]


@dataclass
class LinkPlan:
    added: list[OwnedLink] = field(default_factory=list)
    removed: list[OwnedLink] = field(default_factory=list)
    # New links name these keys, whose items are read if they are not mirrored.
    wanted: set[str] = field(default_factory=set)
    read_again: list[Handle] = field(default_factory=list)


def plan_links(
    items: Sequence[Accepted],
    sources: Sequence[Mapping[str | None, Sequence[StatedLink]]],
    stored: Mapping[UUID, set[StatedLink]],
    on_demand: Collection[str],
) -> LinkPlan:
    """Each of the `sources` has the links of one origin, by provider id.

    An item that was read `on_demand`, only because a link names it, has no further item read.
    """
    plan = LinkPlan()
    for item in items:
        provider_id, key = item.handle.provider_id, item.handle.key
        if not all(provider_id in source for source in sources):
            continue  # A link source has set it aside.
        now = {link for source in sources for link in source[provider_id] if link.other.key != key}
        before = stored.get(item.id, set())
        if now == before:
            continue
        if not item.fresh:
            plan.read_again.append(item.handle)
            continue
        plan.added += [(item.id, link) for link in now - before]
        plan.removed += [(item.id, link) for link in before - now]
        if str(key) not in on_demand:
            plan.wanted.update(str(link.other.key) for link in now - before)
    return plan
