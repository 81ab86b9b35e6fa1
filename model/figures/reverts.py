"""Reads which pull request another one reverts, from the words that forges and git write."""

import re

_TITLE = re.compile(r'\brevert:?\s+"(?P<title>.+)"', re.IGNORECASE)
_BODY = re.compile(
    r"^(?:This )?reverts (?:merge request |pull request )?"
    r"(?P<repo>[\w./-]*)[#!](?P<number>\d{1,9})\b",
    re.IGNORECASE | re.MULTILINE,
)


def reverted_by(repo: str, title: str, body: str) -> tuple[int | None, str | None]:
    """Return the number of a pull request in the same repository, or else its title."""
    if (named := _BODY.search(body)) and named["repo"].lower() in ("", repo.lower()):
        return int(named["number"]), None
    quoted = _TITLE.search(title)
    return None, quoted["title"] if quoted else None
