"""The same work on mirrors of three sizes, each with a server of its own."""

import asyncio
import random
import time
from contextlib import AsyncExitStack
from functools import partial
from itertools import pairwise

from tests.bench.board_page import ask_for_board, cards_in, counts_in, warm_up
from tests.bench.clients import open_board
from tests.bench.contents import rare_word
from tests.bench.figures import Figure, interleaved, medians, ms

ROUNDS, EACH, WARM_UP = 6, 10, 5
_ISSUE = "query($ref: String!) { issue(ref: $ref) { key title body state labels } }"


class Step:
    """No request repeats, so none is answered from the cache."""

    def __init__(self, dataset, items, provider, server, board):
        self._dataset, self._items = dataset, items
        self._provider, self._client, self._board = provider, server.client, board
        dice, needed = random.Random(0), ROUNDS * EACH + WARM_UP
        self._anywhere = iter(dataset.issues(dice.sample(range(items), 2 * needed)))
        self._in_base = iter(dice.sample(dataset.issues(range(dataset.base)), needed))

    async def issue(self):
        sample = next(self._anywhere)
        answer = self._client.ask(_ISSUE, ref=sample.key)
        assert answer.data["issue"]["title"] == sample.content.title
        return answer.seconds

    async def search(self):
        answer = ask_for_board(self._client, {"search": rare_word(next(self._in_base).index)})
        assert sum(counts_in(answer.data).values()) == self._items // self._dataset.base
        return answer.seconds

    async def webhook(self):
        await asyncio.sleep(0.02)
        return await self._board.deliver(self._provider, self._provider.edit())

    async def board(self):
        await self._board.deliver(self._provider, edit := self._provider.edit())
        answer = ask_for_board(self._client)
        assert cards_in(answer.data)[edit.state][0]["title"] == edit.title
        return answer.seconds


async def measure(lab):
    sizes = (lab.dataset.base, lab.items, lab.items * 10)
    async with AsyncExitStack() as stack:
        provider = await stack.enter_async_context(lab.provider())
        servers, boots, steps = {}, [], {}
        for items in sizes:
            url = await stack.enter_async_context(lab.mirror(items))
            began = time.perf_counter()
            servers[items] = await stack.enter_async_context(lab.server(url, provider))
            await servers[items].swept()
            boots.append(time.perf_counter() - began)
        for items, server in servers.items():
            assert counts_in(ask_for_board(server.client).data) == lab.dataset.counts(items)
            await warm_up(server)
            board = await stack.enter_async_context(open_board(server))
            steps[items] = Step(lab.dataset, items, provider, server, board)

        async def across(work):
            contenders = {items: partial(work, step) for items, step in steps.items()}
            return list(medians(await interleaved(contenders, ROUNDS, EACH, WARM_UP)).values())

        issue, search = await across(Step.issue), await across(Step.search)
        webhook, board = await across(Step.webhook), await across(Step.board)
        memory = [server.peak_megabytes for server in servers.values()]
    return [
        _flat(f"{_arrows(f'{items:,}' for items in sizes)} items: board after a change", board),
        _flat("The same sizes: `issue(ref)`", issue),
        _flat("The same sizes: webhook to subscriber", webhook),
        Figure(
            "The same sizes: a selective search",
            _arrows(map(ms, search)),
            target="under 100 ms",
            met=max(search) < 0.1,
        ),
        Figure(
            "The same sizes: the server's peak memory",
            _arrows(f"{megabytes:.0f} MB" for megabytes in memory),
            target="under 300 MB",
            met=max(memory) < 300,
        ),
        Figure(
            "The same sizes: from launch to the end of the first sweep and existence check",
            _arrows(f"{seconds:.0f} s" for seconds in boots),
        ),
    ]


def _flat(work, seconds):
    worst = max(larger / smaller for smaller, larger in pairwise(seconds))
    shown = f"{_arrows(map(ms, seconds))}: at most {worst:.1f}x"
    return Figure(work, shown, target="at most 1.1x a step", met=round(worst, 1) <= 1.1)


def _arrows(parts):
    return " → ".join(parts)
