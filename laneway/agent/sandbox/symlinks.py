"""Follows a path one symbolic link at a time, so that the sandbox can spell it the same way."""

from pathlib import Path

MAX_SYMLINKS = 40


def symlinks_on(path: Path) -> list[Path]:
    """Return every link that is met on the way to `path`, each by its real folder."""
    links: list[Path] = []
    here, ahead = Path("/"), list(path.absolute().parts)
    while ahead and len(links) < MAX_SYMLINKS:
        part = ahead.pop(0)
        step = here.parent if part == ".." else here / part
        if step.is_symlink():
            links.append(step)
            ahead = [*step.readlink().parts, *ahead]
        else:
            here = step
    return links
