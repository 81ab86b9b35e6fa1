"""Looks for the values of passed variables in all that a push would send."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from laneway.agent.checkouts.git import Git
from laneway.agent.errors import AttemptFailed
from laneway.agent.process.masking import Mask, variables_behind

_CHUNK_BYTES = 1 << 20
_HEADER = re.compile(rb"[0-9a-f]+ (commit|tree|blob|tag) (\d+)\n")
_UNREADABLE = "The commits could not be searched for passed values, so nothing was pushed."


@dataclass(frozen=True, slots=True)
class ValueSearch:
    """`repository` borrows from the mirror, which has all that the remote has."""

    git: Git
    repository: Path
    scratch: Path

    async def places_in(self, commit: str, pushed: Sequence[str]) -> list[str]:
        """Say which values are where. One that a `pushed` commit has in that file is no news."""
        if not self.git.launcher.mask.longest:
            return []
        listing = ("rev-list", "--objects", commit, "--not", "--alternate-refs", "--")
        if (listed := await self.git.read(self.repository, *listing)) is None:
            raise AttemptFailed(_UNREADABLE)
        objects = [line.partition(" ")[::2] for line in listed.split("\n") if line]
        found, places = await self._search([id for id, _ in objects]), []
        for (_, path), (kind, values) in zip(objects, found, strict=True):
            if values and kind == "blob":
                earlier = await self._search([f"{each}:{path}" for each in pushed])
                values = values.difference(*(known for _, known in earlier))
            if values:
                named = {"blob": f"`{path}`", "tree": "a file's name"}
                variables = " or ".join(variables_behind(values, self.git.launcher.environment))
                place = named.get(kind, "a commit")
                places.append(f"the value of {variables or 'a passed variable'} is in {place}")
        return list(dict.fromkeys(places))

    async def _search(self, names: Sequence[str]) -> list[tuple[str, set[bytes]]]:
        """Give each object's type, and the values in it. One that is missing has none."""
        (asked := self.scratch / "objects").write_text("".join(f"{name}\n" for name in names))
        found = []
        async with self.git.streaming(
            self.repository, "cat-file", "--batch", stdin=asked
        ) as output:
            for _ in names:
                if not (line := await output.readline()):
                    raise AttemptFailed(_UNREADABLE)
                if header := _HEADER.fullmatch(line):
                    values = await _values_in(output, int(header[2]) + 1, self.git.launcher.mask)
                    found.append((header[1].decode(), values))
                else:
                    found.append(("missing", set()))
        return found


async def _values_in(output: asyncio.StreamReader, size: int, mask: Mask) -> set[bytes]:
    values, overlap = set[bytes](), b""
    while size:
        if not (chunk := await output.read(min(size, _CHUNK_BYTES))):
            raise AttemptFailed(_UNREADABLE)
        values |= mask.found_in(data := overlap + chunk)
        size, overlap = size - len(chunk), data[-mask.longest :]
    return values
