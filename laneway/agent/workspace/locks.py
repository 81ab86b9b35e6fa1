"""File locks that keep two jobs out of one directory, even from different runners."""

import asyncio
import fcntl
import hashlib
import os
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path


class DirectoryBusy(Exception):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self.directory = directory


class Locks:
    def __init__(self, root: Path, lock_files: Path) -> None:
        self._root, self._lock_files = root, lock_files

    @contextmanager
    def hold(self, path: Path, *, alone: bool = False, wait: bool = False) -> Iterator[list[int]]:
        """Keep every runner out of `path` and, unless `alone`, of the folders above and below.

        A lock lasts while any process has one of the descriptors. Raise `DirectoryBusy`.
        """
        parents = () if alone else reversed(path.parents)
        above = [each for each in parents if self._root in each.parents]
        modes = dict.fromkeys(above, fcntl.LOCK_SH) | {path: fcntl.LOCK_EX}
        with ExitStack() as stack:
            descriptors = []
            for each, mode in modes.items():
                relative = str(each.relative_to(self._root)).casefold()
                name = hashlib.sha256(os.fsencode(relative)).hexdigest()[:32]
                lock = stack.enter_context((self._lock_files / name).open("ab"))
                try:
                    fcntl.flock(lock, mode if wait else mode | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise DirectoryBusy(path) from None
                descriptors.append(lock.fileno())
            yield descriptors

    @asynccontextmanager
    async def wait_and_hold(self, path: Path) -> AsyncIterator[list[int]]:
        """Wait for the lock on one of the runner's own files or repositories."""
        with ExitStack() as stack:
            while True:
                try:
                    locks = stack.enter_context(self.hold(path, alone=True))
                    break
                except DirectoryBusy:
                    await self.until_free(path, alone=True)
            yield locks

    async def until_free(self, path: Path, *, alone: bool = False) -> None:
        loop, free = asyncio.get_running_loop(), asyncio.Event()

        def wait() -> None:
            with suppress(OSError), self.hold(path, alone=alone, wait=True):
                pass
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(free.set)

        # A blocked flock cannot be cancelled, and must not keep the program from exiting.
        threading.Thread(target=wait, daemon=True).start()
        await free.wait()
