"""Two API and two ingest processes on one database."""

import asyncio
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from dataclasses import dataclass

from tests.bench.board_page import ask_for_board, counts_in
from tests.bench.clients import PATIENCE, flood
from tests.bench.figures import Figure
from tests.bench.provider import PreparedLinear
from tests.support import eventually

WORKERS = ("first", "second")


class Rendezvous(PreparedLinear):
    """Holds back listings, or reads, until each worker has asked for one: they must overlap."""

    def __init__(self, dataset):
        super().__init__(dataset, range(dataset.base))
        self.askers = defaultdict(set)
        self.asked = Counter()
        self.holding = "listing"

    async def answer(self, request, payload):
        if payload["query"].lstrip().startswith("query Issues("):
            purpose = "read" if "id" in payload["variables"]["filter"] else "listing"
            if purpose == self.holding:
                self.askers[purpose].add(request.query["worker"])
                self.asked[purpose] += 1
                await eventually(lambda: len(self.askers[purpose]) == len(WORKERS), PATIENCE)
        return await super().answer(request, payload)


@dataclass(frozen=True)
class Repeats:
    """Issues that were sent again: in the cold start, and after one delivery each."""

    listed: int
    read: int


async def measure(lab):
    found = await repeats(lab)
    return [
        Figure(
            f"Two API and two ingest processes: {lab.dataset.base:,} items, each issue then edited",
            f"{found.listed} listed twice, {found.read} read twice",
            target="no item read twice",
            met=found == Repeats(0, 0),
        )
    ]


async def repeats(lab):
    items = len(lab.dataset.issues(range(lab.dataset.base)))
    async with (
        Rendezvous(lab.dataset) as provider,
        lab.database() as url,
        AsyncExitStack() as stack,
    ):

        def start(role, worker=""):
            address = {"LANEWAY_LINEAR_API_URL": f"{provider.url}/graphql?worker={worker}"}
            return stack.enter_async_context(lab.server(url, provider, role, address))

        async with asyncio.TaskGroup() as starts:
            apis = [starts.create_task(start("api")) for _ in range(2)]
            for worker in WORKERS:
                starts.create_task(start("ingest", worker))
        apis = [task.result() for task in apis]
        await apis[0].swept()
        for api in apis:
            assert counts_in(ask_for_board(api.client).data) == lab.dataset.counts(lab.dataset.base)
        listed = provider.listed.total() - items

        # A cold start also reads by id the few issues whose lists were cut short.
        provider.forget_traffic()
        provider.holding = "read"
        edits = [provider.edit() for _ in range(items)]
        unsent = [edit.delivery for edit in edits]
        while len(provider.askers["read"]) < len(WORKERS):
            asked = provider.asked["read"]
            assert await provider.send(unsent.pop(), apis[0].webhook_url) == 200
            await eventually(lambda asked=asked: provider.asked["read"] > asked, PATIENCE)
        await asyncio.gather(*(flood(a.webhook_url, unsent[n::2], 8) for n, a in enumerate(apis)))
        await apis[0].caught_up_with(edits)
        for api in apis:
            counts = Counter(counts_in(ask_for_board(api.client).data))
            assert counts == Counter(edit.state for edit in edits)
        return Repeats(listed, provider.read.total() - items)
