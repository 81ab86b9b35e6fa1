"""Follows a path one symbolic link at a time, so that the sandbox can spell it the same way."""

from pathlib import Path

MOST_LINKS = 40


def links_on(path: Path) -> list[Path]:
    """Returns every link that is met on the way to `path`, each by its real folder."""
    links: list[Path] = []
    here, ahead = Path("/"), list(path.absolute().parts)
    while ahead and len(links) < MOST_LINKS:
        part = ahead.pop(0)
        step = here.parent if part == ".." else here / part
        if step.is_symlink():
            links.append(step)
            ahead = [*step.readlink().parts, *ahead]
        else:
            here = step
    return links
