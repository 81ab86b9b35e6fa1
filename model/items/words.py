"""Splits text into the words by which search finds an item."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

from model.items.item import ItemSnapshot

MOST_WORDS = 5000
# Reading more characters than this can take several milliseconds.
LONG_TEXT = 20_000
_LONGEST = 30
# Chinese and Japanese are written without spaces, so there each character is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[^\\W_{_UNSPACED}]{{1,{_LONGEST}}}|[{_UNSPACED}]")
_ASCII = "".join(each.lower() if each.isalnum() else " " for each in map(chr, range(128)))
# Only Latin and Greek lose their accents: in other scripts a mark makes another letter, as in が.
_PLAIN = {
    letter: parts[0]
    for letter in map(chr, (*range(0xC0, 0x250), *range(0x386, 0x3CF), *range(0x1E00, 0x2000)))
    if letter.isalpha() and (parts := unicodedata.normalize("NFD", letter)) != letter
} | {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i"}
_ACCENTED = re.compile(f"[{''.join(_PLAIN)}\u0300-\u036f]")


def words_in(text: str) -> list[str]:
    """Return the distinct runs of letters and digits, without case or accents."""
    # Splitting is much quicker than matching, and for most text gives the same.
    if text.isascii():
        words = list(dict.fromkeys(text.translate(_ASCII).split()))
        if max(map(len, words), default=0) <= _LONGEST:
            return words[:MOST_WORDS]
    is_long = len(text) > LONG_TEXT
    plain = _ACCENTED.sub(lambda found: _PLAIN.get(found[0], ""), text.casefold())
    # `findall` is quicker, but no other thread, nor the event loop, runs until it ends.
    found = (word[0] for word in _WORD.finditer(plain)) if is_long else _WORD.findall(plain)
    return list(islice(dict.fromkeys(found), MOST_WORDS))


def has_words(text: str, beginnings: Iterable[str]) -> bool:
    words = words_in(text)
    return all(any(word.startswith(beginning) for word in words) for beginning in beginnings)


def searchable(snapshot: ItemSnapshot) -> list[str]:
    texts = [str(snapshot.key), snapshot.title, *snapshot.labels, snapshot.type or ""]
    texts += [each.name for each in (snapshot.project, snapshot.cycle) if each]
    if pull := snapshot.pull:
        for person in filter(None, (pull.author, *pull.requested_reviewers)):
            texts += person.name, person.identity.rpartition(":")[2]
    return words_in(" ".join((*texts, snapshot.body)))
