"""The folder that a runner works in: its layout, its bounds and its locks."""

import asyncio
import fcntl
import hashlib
import os
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

from laneway.agent.errors import RunnerError
from laneway.agent.sandbox.symlinks import links_on
from laneway.agent.workspace.files import remove_tree

# A temporary folder is locked just after it is made.
UNLOCKED_SECONDS = 60


class Busy(Exception):
    """Another job works in the directory."""

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self.directory = directory


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.projects = self.root / "projects"
        self.docs = self.root / "docs"
        self.worktrees = self.root / "worktrees"
        self.own = self.root / ".laneway"

    def check(self) -> None:
        """Creates what is missing, and proves that it can be written."""
        try:
            for folder in (self.projects, *(self.own / name for name in ("locks", "runs", "tmp"))):
                folder.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise RunnerError(f"cannot write to the workspace {self.root}: {error}") from None

    def place(self, path: str | Path) -> Path | None:
        """Where it really leads, if a project may be there. Relative paths start at the root."""
        try:
            real = (self.root / Path(path).expanduser()).resolve()
            parts = real.relative_to(self.root).parts
            real.exists()
        except (OSError, RuntimeError, ValueError):
            return None
        if real in (self.root, self.projects) or real.is_relative_to(self.worktrees):
            return None
        # A command may have left a link in its project, which must not lead a job out of it.
        for link in filter(self.is_in_project, links_on(self.root / Path(path).expanduser())):
            if not real.is_relative_to(self._project_of(link)):
                return None
        return None if any(part.startswith(".") for part in parts) else real

    def is_in_project(self, path: Path) -> bool:
        """Says whether it lies inside a folder that some command may have worked in."""
        return path.is_relative_to(self.root) and self._project_of(path) in path.parents

    def _project_of(self, path: Path) -> Path:
        depth = 2 if path.is_relative_to(self.projects) else 1
        return self.root.joinpath(*path.relative_to(self.root).parts[:depth])

    def name_of(self, repository: Path) -> str:
        return self.shown(repository).removeprefix("projects/")

    def shown(self, path: Path) -> str:
        """For Linear, whose readers need not learn this machine's layout."""
        return str(path.relative_to(self.root))

    def fresh(self, kind: str, name: str) -> Path:
        """An empty folder of the runner's own, in place of the last one of that name."""
        folder = self.own / kind / name
        remove_tree(folder)
        folder.mkdir(parents=True)
        return folder

    @asynccontextmanager
    async def temporary(self) -> AsyncIterator[Path]:
        """An empty folder that only the runner's user can enter. A shared lock marks it as used."""
        folder = Path(tempfile.mkdtemp(dir=self.own / "tmp"))
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH)
            yield folder
        finally:
            os.close(descriptor)
            await asyncio.to_thread(remove_tree, folder)

    def remove_abandoned_temporaries(self) -> None:
        """A runner that was killed leaves its own behind."""
        for folder in (self.own / "tmp").glob("*"):
            with suppress(OSError), ExitStack() as stack:
                stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                if os.fstat(descriptor).st_mtime < time.time() - UNLOCKED_SECONDS:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    remove_tree(folder)

    @contextmanager
    def locked(
        self, directory: Path, *, alone: bool = False, wait: bool = False
    ) -> Iterator[list[int]]:
        """Keeps every runner out of it and, unless `alone`, of the folders above and below.

        A lock lasts while any process has one of the descriptors. Raises `Busy`.
        """
        parents = () if alone else reversed(directory.parents)
        above = [each for each in parents if self.root in each.parents]
        modes = dict.fromkeys(above, fcntl.LOCK_SH) | {directory: fcntl.LOCK_EX}
        with ExitStack() as stack:
            descriptors = []
            for path, mode in modes.items():
                name = hashlib.sha256(os.fsencode(self.shown(path).casefold())).hexdigest()[:32]
                lock = stack.enter_context((self.own / "locks" / name).open("ab"))
                try:
                    fcntl.flock(lock, mode if wait else mode | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise Busy(directory) from None
                descriptors.append(lock.fileno())
            yield descriptors

    @asynccontextmanager
    async def turn_at(self, path: Path) -> AsyncIterator[list[int]]:
        """Waits for the lock on one of the runner's own files or repositories."""
        with ExitStack() as stack:
            while True:
                try:
                    locks = stack.enter_context(self.locked(path, alone=True))
                    break
                except Busy:
                    await self.until_free(path, alone=True)
            yield locks

    async def until_free(self, directory: Path, *, alone: bool = False) -> None:
        loop, free = asyncio.get_running_loop(), asyncio.Event()

        def wait() -> None:
            with suppress(OSError), self.locked(directory, alone=alone, wait=True):
                pass
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(free.set)

        # A blocked flock cannot be cancelled, and must not keep the program from exiting.
        threading.Thread(target=wait, daemon=True).start()
        await free.wait()
