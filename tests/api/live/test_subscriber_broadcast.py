import asyncio
from random import Random

import pytest

from api.live.subscriber_broadcast import Broadcaster


class Log:
    """Here a position is a revision, and a message says from where to where it leads."""

    def __init__(self):
        self.revision, self.worked_out, self.failure = 0, 0, None
        self._moved = asyncio.Condition()

    async def grow(self):
        async with self._moved:
            self.revision += 1
            self._moved.notify_all()

    async def advance(self, position):
        async with self._moved:
            await self._moved.wait_for(lambda: self.revision > position)
        if self.failure:
            raise self.failure
        self.worked_out += 1
        return self.revision, (position, self.revision)


class Reader:
    def __init__(self, broadcaster, log, position):
        self.position, self.room = position, asyncio.Event()
        self.room.set()
        self.sent_while_full = 0
        self.task = asyncio.create_task(broadcaster.subscribe(position, log.advance, self))

    async def send(self, message):
        assert message[0] == self.position
        self.position = message[1]
        self.sent_while_full = 0 if self.room.is_set() else self.sent_while_full + 1
        assert self.sent_while_full <= 1
        return self.room.is_set()

    async def drain(self):
        await self.room.wait()
        self.sent_while_full = 0


async def run_loop(count):
    for _ in range(count):
        await asyncio.sleep(0)


@pytest.mark.parametrize("seed", range(20))
async def test_readers_that_come_stall_and_go_each_get_an_unbroken_stream(seed):
    random, broadcaster, log, readers = Random(seed), Broadcaster(), Log(), []
    tasks_before = asyncio.all_tasks()
    for _ in range(300):
        match random.choice(["grow", "come", "come", "stall", "read", "go"]):
            case "grow":
                await log.grow()
            case "come":
                readers.append(Reader(broadcaster, log, random.randint(0, log.revision)))
            case "stall" if readers:
                random.choice(readers).room.clear()
            case "read" if readers:
                random.choice(readers).room.set()
            case "go" if readers:
                readers.pop(random.randrange(len(readers))).task.cancel()
        await run_loop(random.randint(0, 3))
    for reader in readers:
        reader.room.set()
    await run_loop(200)
    assert {(each.position, each.task.done()) for each in readers} == {(log.revision, False)}

    before = log.worked_out
    await log.grow()
    await run_loop(20)
    assert {each.position for each in readers} == {log.revision}
    assert log.worked_out == before + 1

    for reader in readers:
        reader.task.cancel()
    await run_loop(20)
    assert asyncio.all_tasks() == tasks_before


async def test_a_failure_reaches_every_reader_and_none_that_comes_later():
    broadcaster, log = Broadcaster(), Log()
    readers = [Reader(broadcaster, log, 0) for _ in range(3)]
    log.failure = failure = ValueError("no")
    await log.grow()
    assert await asyncio.gather(*(r.task for r in readers), return_exceptions=True) == [failure] * 3

    log.failure = None
    later = Reader(broadcaster, log, 0)
    await run_loop(20)
    assert later.position == 1
    later.task.cancel()
