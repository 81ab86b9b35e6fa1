"""Tells whether commit messages repeat a ticket's text, which a public repository must not get."""

import re
from collections.abc import Iterator

from laneway.agent.client.ticket import Ticket

# So many words in a row are a quotation, and no coincidence.
_WORDS_IN_A_ROW = 5


def quotes_ticket(messages: str, ticket: Ticket) -> bool:
    written, title = _words(messages), _words(ticket.title)
    if title and f" {' '.join(title)} " in f" {' '.join(written)} ":
        return True
    runs = set(_runs(written))
    texts = (ticket.title, ticket.description, *(each.body for each in ticket.comments))
    return any(not runs.isdisjoint(_runs(_words(text))) for text in texts)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_WORDS_IN_A_ROW)), strict=False)
