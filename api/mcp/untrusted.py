"""Marks providers' text as data, in a way that the text itself cannot undo."""

import re
from functools import partial
from typing import Annotated

from pydantic import AfterValidator

from model.tickets.hidden_text import one_line

OPENING, CLOSING = "<untrusted>", "</untrusted>"
LONGEST_NAME = 300
LONGEST_MESSAGE = 2000

# A model may take a misspelt tag for the real one, so no tag at all is let through. The small and
# the full-width sign become the plain one when a tokenizer normalises them.
_LESS_THAN = re.compile("[<\ufe64\uff1c]")


def marked(text: str) -> str:
    """Mark text from which all that is hidden has been removed."""
    return f"{OPENING}{_LESS_THAN.sub('&lt;', text)}{CLOSING}"


def marked_line(text: str, longest: int = LONGEST_MESSAGE) -> str:
    line = one_line(text)
    return marked(line if len(line) <= longest else f"{line[:longest]}…")


def unmarked(text: str) -> str:
    """Undo the marking of a name or a URL that a model has copied into an argument."""
    if text.startswith(OPENING) and text.endswith(CLOSING):
        return text.removeprefix(OPENING).removesuffix(CLOSING).replace("&lt;", "<")
    return text


# A field of either type is marked when its answer is built.
Untrusted = Annotated[str, AfterValidator(partial(marked_line, longest=LONGEST_NAME))]
UntrustedMessage = Annotated[str, AfterValidator(partial(marked_line, longest=LONGEST_MESSAGE))]
