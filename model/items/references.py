"""Parses keys and URLs, as people type and paste them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, cast
from urllib.parse import SplitResult, parse_qs, unquote, urlsplit

from model.errors import Refused
from model.items.keys import Key, Reference, Sigil

LONGEST = 2000
NUMBER = r"[1-9][0-9]{0,8}"
PREFIX = r"[A-Za-z0-9][A-Za-z0-9_]{0,49}"
PATH = r"[\w.-]{1,255}(?:/[\w.-]{1,255}){1,21}"
OWNER_AND_NAME = r"[\w.-]{1,255}/[\w.-]{1,255}"

_KEY = re.compile(rf"({PREFIX})(-)({NUMBER})|({PATH})([#!])({NUMBER})", re.ASCII)
_HOST = re.compile(r"[\w.:-]{1,253}")
# An item's number may be followed by one of its pages, or by text in a script without spaces.
_REST = r"(?:[/.\u0e00-\U0010ffff].*)?"


def parse_key(text: str) -> Key | None:
    if not (match := _KEY.fullmatch(text)):
        return None
    repo, sigil, number = filter(None, match.groups())
    return Key(repo, cast(Sigil, sigil), int(number))


class UrlShape:
    """A shape is one form of a provider's item URLs.

    `pattern` has the groups `repo` and `number`, and perhaps `workspace`. It is matched against the
    path, or against the value of that query `parameter`.
    """

    def __init__(
        self, pattern: str, sigil: Sigil, *, pull: bool = False, parameter: str | None = None
    ) -> None:
        self._pattern = re.compile(pattern + _REST, re.ASCII | re.IGNORECASE)
        self._sigil = sigil
        self.pull = pull
        self.parameter = parameter

    def reference(self, host: str, path: str, query: str) -> Reference | None:
        for text in parse_qs(query).get(self.parameter, ()) if self.parameter else [path]:
            if match := self._pattern.fullmatch(text):
                workspace = (match.groupdict().get("workspace") or "").lower()
                return Reference(
                    Key(match["repo"], self._sigil, int(match["number"])), host, workspace
                )
        return None


class ItemUrls:
    """Reads items' URLs by the shapes that providers declare.

    `roots` pair a host with the path, such as `/gitlab`, under which a forge lives there.
    """

    def __init__(
        self, shapes: Iterable[UrlShape] = (), roots: Iterable[tuple[str, str]] = ()
    ) -> None:
        # A page that has an item selected shows that one, whatever its path.
        self._shapes = sorted(shapes, key=lambda shape: not shape.parameter)
        self._roots = [(host, root.lower()) for host, root in roots if root]

    def parse_reference(self, text: str) -> Reference | None:
        """Parse the whole text as a key, or as a URL with or without https://."""
        text = text.strip()
        if len(text) > LONGEST:
            return None
        if key := parse_key(text):
            return Reference(key)
        return self.parse(text if "://" in text else f"https://{text}")

    def parse(self, url: str) -> Reference | None:
        return self._first(self._shapes, url)

    def parse_pull_request(self, url: str) -> Reference | None:
        return self._first((shape for shape in self._shapes if shape.pull), url)

    def _first(self, shapes: Iterable[UrlShape], url: str) -> Reference | None:
        try:
            parts = urlsplit(url.strip()[:LONGEST])
        except ValueError:
            return None
        host = (parts.hostname or "").removeprefix("www.")
        if parts.scheme not in ("http", "https") or not _HOST.fullmatch(host):
            return None
        path = self._below_root(host, parts)
        found = (shape.reference(host, path, parts.query) for shape in shapes)
        return next(filter(None, found), None)

    def _below_root(self, host: str, parts: SplitResult) -> str:
        path = unquote(parts.path)
        for at, root in self._roots:
            if at == host and path.lower().startswith(f"{root}/"):
                return path[len(root) :]
        return path


_SHORT_KEY = re.compile(rf"([\w.-]{{1,255}})([#!]{NUMBER})", re.ASCII)


@dataclass(frozen=True, slots=True)
class ShortKey:
    """A short key is a key as a card shows it: `api#3` for `acme/api#3`."""

    name: str
    ending: str

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match = _SHORT_KEY.fullmatch(text.strip())
        return cls(*match.groups()) if match else None

    def in_full(self, repos: Sequence[str]) -> str | None:
        """Return the whole key, given the scopes whose paths end in its name."""
        keys = [repo + self.ending for repo in repos]
        if len(keys) > 1:
            raise Refused(f"{self.name}{self.ending} is ambiguous; write {' or '.join(keys)}")
        return keys[0] if keys else None
