import pytest

from ingest.errors import ProviderError, TooHeavy
from ingest.transport.batch_size import SUCCESSES_TO_GROW, BatchSize


class Server:
    def __init__(self, most):
        self.most, self.sent = most, []

    async def take(self, size):
        self.sent.append(size)
        if size > self.most:
            raise TooHeavy("too much")


async def test_what_was_sent_is_halved_and_remembered():
    size, server = BatchSize(100), Server(20)
    for _ in range(2):
        await size.ask(60, server.take)
    assert server.sent == [60, 30, 15, 15]


async def test_a_size_at_which_nothing_works_is_not_remembered():
    size = BatchSize(8)
    with pytest.raises(ProviderError, match="too much") as raised:
        await size.ask(8, Server(0).take)
    assert (size.size, type(raised.value)) == (8, ProviderError)


async def test_it_grows_back_slowly_and_never_past_the_most():
    size, server = BatchSize(10), Server(5)
    await size.ask(10, server.take)
    server.most, server.sent = 100, []
    for _ in range(6 * SUCCESSES_TO_GROW):
        await size.ask(100, server.take)
    assert server.sent == [n for n in (5, 6, 7, 8, 10, 10) for _ in range(SUCCESSES_TO_GROW)]


async def test_every_row_is_sent_once():
    server = Server(2)

    async def send(rows):
        await server.take(len(rows))
        return rows

    assert await BatchSize(5).split("abcde", send) == ["ab", "cd", "e"]
