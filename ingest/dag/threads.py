"""Runs pure functions off the event loop, which must go on answering deliveries meanwhile."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# With two threads, a small batch need not wait for a large one. More would work no faster, and each
# would make the loop wait longer for the interpreter's lock.
_THREADS = ThreadPoolExecutor(2, "pipeline")


async def in_thread(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, function, *arguments)
