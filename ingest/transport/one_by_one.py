"""Reads things that an API gives only one at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

AT_ONCE = 4


async def read_each(things: Sequence[T], read: Callable[[T], Awaitable[R]]) -> list[R]:
    """Read the first alone, so that an outage costs one request, and then a few at a time.

    The first failure is raised, and ends the reads that are under way.
    """
    if not things:
        return []
    first, slots = await read(things[0]), asyncio.Semaphore(AT_ONCE)

    async def in_turn(thing: T) -> R:
        async with slots:
            return await read(thing)

    tasks = [asyncio.create_task(in_turn(thing)) for thing in things[1:]]
    try:
        return [first, *await asyncio.gather(*tasks)]
    finally:
        for task in tasks:
            task.cancel()
