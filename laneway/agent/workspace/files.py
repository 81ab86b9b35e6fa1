"""Reads and writes files in folders that a repository or an agent may have filled with links."""

import os
import secrets
import shutil
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog

from laneway.agent.errors import TicketBlocked

log = structlog.get_logger()

STATE_DOC = "docs/00-project-state.md"
MAX_DOC_LENGTH = 1_000_000
MAX_DOC_DEPTH = 50
_FOLDER = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW


def markdown_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        is_deep = len(Path(parent).parts) - len(folder.parts) >= MAX_DOC_DEPTH
        folders[:] = [] if is_deep else sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files) if name.lower().endswith(".md"))


def open_no_follow(path: str, flags: int) -> int:
    """Open a file for `open`, following no symbolic link and waiting for no pipe."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666)


def read_within(path: Path, within: Path, limit: int = MAX_DOC_LENGTH) -> str:
    """Return up to `limit` characters of a regular file that really is `within`, or else none."""
    try:
        if not (real := path.resolve()).is_relative_to(within):
            return ""
        with _open_folder(real.parent) as folder:
            descriptor = os.open(real.name, os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            return ""
        with os.fdopen(descriptor, encoding="utf-8-sig", errors="replace") as file:
            return file.read(limit)
    except (OSError, RuntimeError):
        return ""


def write_no_follow(path: Path, text: str) -> None:
    """Replace a doc, unless the way to its folder leads through a link."""
    temporary = f".{path.name}.{secrets.token_hex(4)}"
    try:
        with _open_folder(path.parent, create=True) as folder:
            descriptor = os.open(
                temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder
            )
            try:
                with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                    file.write(text)
                os.replace(temporary, path.name, src_dir_fd=folder, dst_dir_fd=folder)
            except OSError:
                os.unlink(temporary, dir_fd=folder)
                raise
    except OSError as error:
        log.warning("a doc was not written", path=str(path), why=error.strerror)


@contextmanager
def _open_folder(folder: Path, *, create: bool = False) -> Iterator[int]:
    """Open one path component at a time, since a running command could swap any for a link."""
    descriptor = os.open("/", _FOLDER)
    try:
        for name in folder.parts[1:]:
            if create:
                with suppress(OSError):
                    os.mkdir(name, dir_fd=descriptor)
            above, descriptor = descriptor, os.open(name, _FOLDER, dir_fd=descriptor)
            os.close(above)
        yield descriptor
    finally:
        os.close(descriptor)


def remove_tree(folder: Path) -> None:
    """Remove the folder even if a command has left read-only or very deep ones in it."""
    if folder.is_symlink():
        folder.unlink()
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for command in (("chmod", "-R", "u+rwX"), ("rm", "-rf")):
            subprocess.run([*command, folder.absolute()], capture_output=True, cwd="/")


def create_if_absent(directory: Path, name: str, text: str) -> None:
    if os.path.lexists(path := directory / name):
        return
    if not Path(os.path.realpath(path)).is_relative_to(directory):
        raise TicketBlocked(
            f"`{name}` would be written outside the project, through a symbolic link.",
            "Make `docs` a plain folder.",
        )
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
