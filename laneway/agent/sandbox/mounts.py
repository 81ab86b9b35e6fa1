"""Lays out the file system that a sandboxed command sees, as bubblewrap's arguments."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from laneway.agent.sandbox.symlinks import symlinks_on


class _Kind(IntEnum):
    """Where two are asked for at one path, the later one here wins."""

    HIDDEN = 0
    PRIVATE = 1
    READABLE = 2
    WRITABLE = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    """A deeper path beats one above it. Everything else is absent."""

    readable: Iterable[Path] = ()
    writable: Iterable[Path] = ()
    # These stay out of sight even where they lie inside something that is shown.
    hidden: Iterable[Path] = ()
    # At each of these paths in the sandbox stands an empty folder or a made-up file.
    private: Mapping[Path, Path] = field(default_factory=dict)


def arguments(layout: Layout) -> list[str]:
    asked = {
        _Kind.HIDDEN: [path for path in layout.hidden if path.exists()],
        _Kind.READABLE: [path for path in layout.readable if path.exists()],
        _Kind.WRITABLE: [path for path in layout.writable if path.exists()],
    }
    kinds = {path.resolve(): _Kind.HIDDEN for path in asked[_Kind.HIDDEN]}
    kinds |= dict.fromkeys(layout.private, _Kind.PRIVATE)
    for kind in (_Kind.READABLE, _Kind.WRITABLE):
        kinds |= {path.resolve(): kind for path in asked[kind]}

    words, sealed = ["--dev", "/dev", "--proc", "/proc"], ["/"]
    mounted: dict[Path, _Kind] = {}
    for path in sorted(kinds, key=lambda each: len(each.parts)):
        kind, around = kinds[path], _around(path, mounted)
        if kind is _Kind.PRIVATE:
            source = layout.private[path]
            if around >= _Kind.READABLE and not path.exists():
                continue
            words += ["--bind" if source.is_dir() else "--ro-bind", str(source), str(path)]
        elif kind is _Kind.HIDDEN and not _would_show(path, around, kinds):
            continue
        elif kind is _Kind.HIDDEN and path.is_dir():
            words += ["--tmpfs", str(path)]
            sealed.append(str(path))
        elif kind is _Kind.HIDDEN:
            words += ["--ro-bind", "/dev/null", str(path)]
        elif kind > around:
            words += ["--bind" if kind is _Kind.WRITABLE else "--ro-bind", str(path), str(path)]
        else:
            continue
        mounted[path] = kind
    shown = [*asked[_Kind.READABLE], *asked[_Kind.WRITABLE]]
    for link in dict.fromkeys(link for path in shown for link in symlinks_on(path)):
        if link not in mounted and _around(link, mounted) < _Kind.READABLE:
            words += ["--symlink", str(link.readlink()), str(link)]
    return [*words, *(word for path in sealed for word in ("--remount-ro", path))]


def _would_show(path: Path, around: _Kind, kinds: Mapping[Path, _Kind]) -> bool:
    """Say whether the path lies inside something that is shown, or on the way to something."""
    return around >= _Kind.READABLE or any(
        kind and path in at.parents for at, kind in kinds.items()
    )


def _around(path: Path, mounted: Mapping[Path, _Kind]) -> _Kind:
    return next((mounted[each] for each in path.parents if each in mounted), _Kind.HIDDEN)
