"""Sends mutations one at a time, at GitHub's pace, and tells a refusal from a passing failure."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gql import GraphQLRequest

from ingest.errors import Declined, ItemRateLimited, UnexpectedReply
from ingest.providers.github.responses import Denied, failure, is_miss, said_in
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json

GIVE_WRITE_ACCESS = (
    "give the credential's user the Write role and its token the scope repo or write access to"
    " Issues, or give the App write access to Issues"
)
_TOO_QUICK_WAIT = 60


class Mutations:
    """A request holds one mutation, since GitHub would go on to a second after the first failed."""

    def __init__(
        self,
        gap_seconds: float,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._clock = clock
        self._sleep = sleep
        self._gap_seconds = gap_seconds
        self._turn = asyncio.Lock()
        self._last_ended = -math.inf

    async def send(self, api: GraphQL, mutation: GraphQLRequest, **input: Any) -> Json:
        """Return the mutation's payload."""
        async with self._turn:
            await self._sleep(max(0, self._last_ended + self._gap_seconds - self._clock()))
            try:
                answer = await api.execute(mutation, input=input)
            finally:
                self._last_ended = self._clock()
        if errors := answer.errors:
            said = said_in(errors)
            if "submitted too quickly" in said:
                raise ItemRateLimited(_TOO_QUICK_WAIT)
            if any(is_miss(each) or each.get("type") == "UNPROCESSABLE" for each in errors):
                raise Declined(f"GitHub refused the write: {said}")
            raise failure(errors)
        if not isinstance(payload := answer.data.get("result"), dict):
            raise UnexpectedReply("it has no result of the write")
        return payload


@contextmanager
def declining_denials(fix: str = GIVE_WRITE_ACCESS) -> Iterator[None]:
    """Make a lack of permission final, and name the fix for writing instead of that for reading."""
    try:
        yield
    except Denied as denial:
        raise Declined(f"GitHub denied the write ({denial.said}); {fix}") from None
