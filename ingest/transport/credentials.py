"""Turns credentials into request headers: fixed, or minted and renewed."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol


class Credential(Protocol):
    async def headers(self) -> Mapping[str, str]: ...

    def discard(self, refused: Mapping[str, str]) -> bool:
        """Forget headers that were refused. Return True if new ones can be had."""
        ...


class Fixed:
    def __init__(self, headers: Mapping[str, str]) -> None:
        self._headers = headers

    async def headers(self) -> Mapping[str, str]:
        return self._headers

    def discard(self, refused: Mapping[str, str]) -> bool:
        return False


@dataclass(frozen=True, slots=True)
class Token:
    value: str = field(repr=False)
    lasts_seconds: float


class Minted:
    """It mints a bearer token on first use, and again when a tenth of its life is left."""

    def __init__(
        self, mint: Callable[[], Awaitable[Token]], clock: Callable[[], float] = time.time
    ) -> None:
        self._mint = mint
        self._clock = clock
        self._lock = asyncio.Lock()
        self._headers: Mapping[str, str] = {}
        self._renew_at = 0.0

    async def headers(self) -> Mapping[str, str]:
        async with self._lock:
            if not self._headers or self._clock() >= self._renew_at:
                token = await self._mint()
                self._headers = {"Authorization": f"Bearer {token.value}"}
                self._renew_at = self._clock() + token.lasts_seconds * 0.9
            return self._headers

    def discard(self, refused: Mapping[str, str]) -> bool:
        if refused == self._headers:
            self._headers = {}
        return True
