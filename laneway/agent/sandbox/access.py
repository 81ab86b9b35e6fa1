"""What a command may touch, and the two ways to run one."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Access:
    """The command starts in `directory`. Every path is real: it leads through no link."""

    directory: Path
    writable: Sequence[Path] = ()
    readable: Sequence[Path] = ()
    variables: Mapping[str, str] = field(default_factory=dict)


class SandboxNotStarted(Exception):
    """The sandbox could not be made, or the program could not be started in it."""


class Sandbox(Protocol):
    def wrapped(
        self, command: Sequence[str], access: Access
    ) -> AbstractAsyncContextManager[list[str]]:
        """Yield the command line to run instead. Raise `SandboxNotStarted` on leaving."""


class NoSandbox:
    @asynccontextmanager
    async def wrapped(self, command: Sequence[str], access: Access) -> AsyncIterator[list[str]]:
        yield list(command)
