"""Tries things at a provider and prints how each went, for `doctor` and `init`."""

import asyncio
from collections.abc import Awaitable, Sequence
from typing import TypeVar

from ingest.errors import ProviderError, describe
from ingest.source import Source
from ingest.transport.http import TIMEOUT_SECONDS
from model.items.keys import ScopeName

T = TypeVar("T")

# This is longer than a request may take, so that a provider that hangs is named as that.
CHECK_SECONDS = TIMEOUT_SECONDS + 15
NOT_FOUND = "not found; check the name, and give the credential access to it"


class Checklist:
    def __init__(self) -> None:
        self.failed = False

    def say(self, mark: str, text: str) -> None:
        self.failed = self.failed or mark == "FIX"
        print(f"  {mark:4}  {text}", flush=True)

    async def tried(self, what: str, attempt: Awaitable[T], mark: str = "FIX") -> T | None:
        """Return the attempt's result, or else say why there is none."""
        try:
            return await asyncio.wait_for(attempt, CHECK_SECONDS)
        except (ProviderError, KeyError, TypeError, AttributeError) as error:
            self.say(mark, f"{what}: {describe(error)}")
        except TimeoutError:
            self.say(mark, f"{what}: not done in {CHECK_SECONDS} s; the rate limit may be used up")
        return None

    async def try_credential(self, source: Source) -> bool:
        if account := await self.tried("the credential", source.whoami()):
            self.say("ok", f"the credential acts as {account}")
        return bool(account)


async def scopes_under(source: Source, pattern: str) -> Sequence[ScopeName]:
    """Return what `owner/*` stands for, or raise `ProviderError` if that is nothing."""
    if not (under := await source.scopes_under(pattern.removesuffix("/*"))):
        raise ProviderError("the credential sees nothing there; check the name")
    return under
