"""Reads whole issues and pull requests through one credential."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gql import GraphQLRequest

from ingest.errors import UnexpectedReply
from ingest.known_conflicts import KnownConflicts
from ingest.pipeline.batch import SetAside
from ingest.providers.github import queries
from ingest.providers.github.lists import complete_items
from ingest.providers.github.partial import (
    FAILED,
    PLANNING,
    SET_ASIDE,
    TIMELINE,
    errors_at,
    mark_missing_parts,
    notes_on,
)
from ingest.providers.github.pulls.merge_states import add_merge_states
from ingest.providers.github.responses import failure, is_miss
from ingest.providers.github.translate import envelope_of, handle_of
from ingest.source import Reading
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import GraphQL
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig
from model.chunks import chunks
from model.items.keys import Handle
from model.sync.read import Gone

# Each handle maps to the item that came for it, if any, and the errors about it.
Slots = dict[Handle, tuple[Json | None, list[Json]]]


@dataclass(frozen=True)
class Reader:
    """`pulls` is how many pull requests a query takes. No field in `lacking` is asked for."""

    api: GraphQL
    http_context: HttpContext
    pulls: BatchSize
    lacking: frozenset[str]
    conflicts: KnownConflicts

    async def read(self, handles: Sequence[Handle]) -> Reading:
        """Read issues apart from pull requests, which are far heavier. Only an id tells which."""
        issues = [each for each in handles if (each.provider_id or "").startswith("I_")]
        others = [each for each in handles if each not in issues]
        slots: Slots = {}
        for some in chunks(issues, queries.TIMELINES_AT_ONCE):
            slots |= await nodes_by_id(self.api, queries.issues_by_id(self.lacking), some)
        for part in await self.pulls.split(others, self._slots):
            slots |= part
        for fields in ([TIMELINE], sorted(PLANNING)):
            without = replace(self, lacking=self.lacking.union(fields))
            await self._again(slots, fields, without._slots)
        await self._again(slots, queries.SIZE_FIELDS, partial(self._slots, size=False))
        items, gone, aside = {}, [], []
        for handle in handles:
            item, errors = slots[handle]
            # A null for any reason but "not found" does not mean that the item is gone.
            if fatal := [
                each for each in mark_missing_parts(item, errors) if item or not is_miss(each)
            ]:
                aside.append(SetAside(handle, str(failure(fatal))))
            elif item:
                items[handle] = item
            else:
                gone.append(Gone(handle))
        return Reading.joined([await self._whole(items), Reading(gone=gone, aside=aside)])

    async def complete(self, rows: Sequence[Json]) -> Reading:
        """Add to a listing's rows what they came without."""
        return await self._whole({handle_of(row): row for row in rows})

    async def _again(
        self,
        slots: Slots,
        fields: Sequence[str],
        without: Callable[[Sequence[Handle]], Awaitable[Slots]],
    ) -> None:
        """Read again, without these fields, the items that a failure in one of them made null."""
        nulled = [
            handle
            for handle, (item, errors) in slots.items()
            if not item and any(error["path"][-1] in fields for error in errors)
        ]
        for part in await self.pulls.split(nulled, without):
            slots |= part
            for item, _ in part.values():
                if item:
                    item[FAILED] = {fields[0]}

    async def _whole(self, items: dict[Handle, Json]) -> Reading:
        await complete_items(self.api, list(items.values()))
        usable = [item for item in items.values() if SET_ASIDE not in item]
        await add_merge_states(self.api, self.http_context, self.conflicts, usable)
        return Reading(
            items=list(map(envelope_of, usable)),
            aside=[
                SetAside(at, item[SET_ASIDE]) for at, item in items.items() if SET_ASIDE in item
            ],
            notes=notes_on(usable),
        )

    async def _slots(self, handles: Sequence[Handle], *, size: bool = True) -> Slots:
        with_ids = await self._by_id([each for each in handles if each.provider_id], size)
        return with_ids | await self._by_key([h for h in handles if not h.provider_id], size)

    async def _by_id(self, handles: Sequence[Handle], size: bool) -> Slots:
        if not handles:
            return {}
        return await nodes_by_id(self.api, queries.by_id(self.lacking), handles, size=size)

    async def _by_key(self, handles: Sequence[Handle], size: bool) -> Slots:
        if not handles:
            return {}
        variables: Json = {"size": size}
        for n, handle in enumerate(handles):
            assert handle.key
            owner, _, name = handle.key.repo.partition("/")
            variables |= {f"owner{n}": owner, f"name{n}": name, f"number{n}": handle.key.number}
        query = queries.by_key(len(handles), self.lacking)
        answer = await self.api.execute(query, **variables)
        return {
            handle: (dig(answer.data, f"at{n}", "issueOrPullRequest"), errors_at(answer, f"at{n}"))
            for n, handle in enumerate(handles)
        }


async def nodes_by_id(
    api: GraphQL, query: GraphQLRequest, handles: Sequence[Handle], **variables: Any
) -> Slots:
    answer = await api.execute(query, ids=[handle.provider_id for handle in handles], **variables)
    items = answer.data.get("nodes")
    if not isinstance(items, list) or len(items) != len(handles):
        raise UnexpectedReply("it does not answer each id that was asked for")
    return {handles[n]: (item, errors_at(answer, "nodes", n)) for n, item in enumerate(items)}
