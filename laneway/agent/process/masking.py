"""Takes the values of passed variables out of what a command prints or reports."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping
from urllib.parse import quote

MASK = b"***"
# A shorter value, or one of the common settings, is no secret: masking it would garble everything.
MIN_LENGTH = 4
_MIN_ENCODED_LENGTH = 8
_COMMON_SETTINGS = (
    *("true", "false", "none", "test", "debug", "info", "development", "staging", "production"),
)


class Mask:
    def __init__(self, values: Iterable[str] = ()) -> None:
        forms = {form for value in values for form in _forms(value.strip())}
        self._forms = sorted(forms, key=len, reverse=True)
        self._pattern = re.compile(b"|".join(map(re.escape, self._forms)) or b"(?!)")

    def text(self, text: str) -> str:
        return self.data(text.encode(errors="replace")).decode(errors="replace")

    def data(self, data: bytes) -> bytes:
        return self._pattern.sub(MASK, data) if self._forms else data

    def found_in(self, data: bytes) -> set[bytes]:
        return {form for form in self._forms if form in data}

    @property
    def longest(self) -> int:
        """Return the length of the longest thing that it looks for, which is 0 if there is none."""
        return len(self._forms[0]) if self._forms else 0

    def partial_match_start(self, data: bytes) -> int:
        """Return where a value may have begun that the next chunk will finish, or the end."""
        start = len(data)
        for form in self._forms:
            at = data.find(form[:1], max(0, len(data) - len(form) + 1), start)
            while at >= 0 and not form.startswith(data[at:]):
                at = data.find(form[:1], at + 1, start)
            start = start if at < 0 else at
        if start < len(data):
            # The end of a whole value can look like the start of one.
            whole = (each for each in self._pattern.finditer(data) if each.end() > start)
            start = min(start, next((each.start() for each in whole), start))
        return start


def variables_behind(forms: Collection[bytes], environment: Mapping[str, str]) -> list[str]:
    """Name the variables whose values a mask has found in these forms."""
    values = environment.items()
    return sorted(name for name, value in values if any(x in forms for x in _forms(value.strip())))


def _forms(value: str) -> Iterator[bytes]:
    """Yield the value as programs commonly print it: plain, by line, in JSON, a URL or Base64."""
    if len(value) < MIN_LENGTH or value.lower() in _COMMON_SETTINGS:
        return
    raw = os.fsencode(value)
    yield from (raw, json.dumps(value)[1:-1].encode(), quote(raw, safe="").encode())
    yield from (
        line for line in map(bytes.strip, raw.splitlines()) if len(line) >= _MIN_ENCODED_LENGTH
    )
    for skipped in range(3):
        # Whatever stands before the value, one of these falls on Base64's groups of three bytes.
        groups = raw[skipped:]
        if len(encoded := b64encode(groups[: len(groups) // 3 * 3])) >= _MIN_ENCODED_LENGTH:
            yield encoded
