"""Equal requests share an execution, but never one that began before they did."""

import asyncio
from random import Random

import pytest

from api.execution.coalescer import Coalescer


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


@pytest.mark.parametrize("seed", range(5))
async def test_every_caller_sees_what_was_written_before_it_asked(seed):
    random, coalescer, written, executions = Random(seed), Coalescer(), {"a": 0, "b": 0}, []

    async def caller(key):
        async def execute():
            executions.append(seen := f"{key} {written[key]}")
            await turns(random.randrange(20))
            return seen.encode()

        await turns(random.randrange(100))
        own = written[key] = written[key] + 1
        answered_for, version = (await coalescer.run(key, execute)).decode().split()
        assert answered_for == key
        assert int(version) >= own

    callers = [asyncio.create_task(caller(random.choice("ab"))) for _ in range(100)]
    for leaving in random.sample(callers, 20):
        await turns(5)
        leaving.cancel()
    outcomes = await asyncio.gather(*callers, return_exceptions=True)
    assert [each for each in outcomes if isinstance(each, Exception)] == []
    assert outcomes.count(None) >= 80
    assert len(executions) < 40
    assert not coalescer._queues


async def test_those_who_wait_together_share_a_failure():
    coalescer, tries = Coalescer(), []

    async def fail():
        tries.append(None)
        await turns(1)
        raise ConnectionError

    calls = (coalescer.run("a", fail) for _ in range(10))
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert set(map(type, outcomes)) == {ConnectionError}
    assert len(tries) == 2
