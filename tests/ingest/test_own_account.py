import asyncio

from ingest import own_account
from ingest.errors import Unavailable
from ingest.own_account import OwnAccount
from model.items.item import Person

DANA = Person("Dana", "github:dana")


async def test_an_answer_is_remembered_and_a_failure_is_tried_again_later():
    answers, now = [Unavailable("down"), DANA, Unavailable("down")], [0]

    async def ask():
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    account = OwnAccount(ask, lambda: now[0])
    assert [await account.get(), await account.get(), len(answers)] == [None, None, 2]
    for wait, left in ((own_account.RETRY_SECONDS, 1), (1, 1), (own_account.KEPT_SECONDS, 0)):
        now[0] += wait
        await account.get()
        await asyncio.sleep(0)
        assert (await account.get(), len(answers)) == (DANA, left)


async def test_nobody_waits_for_a_provider_that_hangs(monkeypatch):
    monkeypatch.setattr(own_account, "PATIENCE_SECONDS", 0.01)
    answer = asyncio.Future()
    account = OwnAccount(lambda: answer)
    assert [await account.get(), await account.get()] == [None, None]
    answer.set_result(DANA)
    await asyncio.sleep(0)
    assert await account.get() == DANA
