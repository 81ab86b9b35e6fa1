"""Checks a view that someone wants to save."""

import re
from urllib.parse import urlsplit

from model.errors import Refused

MOST_VIEWS_EACH = 100
LONGEST_NAME = 80
LONGEST_PATH = 4000

# A browser reads two slashes, or a slash and a backslash, as the start of another site's address.
_OWN_PAGE = re.compile(r"/(?!/)[^\\\x00-\x1f\x7f]*")


def view_name(given: str) -> str:
    name = " ".join(given.split())
    if not 0 < len(name) <= LONGEST_NAME or "\x00" in name:
        raise Refused(f"a view's name is from 1 to {LONGEST_NAME} characters of text")
    return name


def view_path(given: str) -> str:
    """Return the path and the query. Of a pasted address, the host is left out."""
    if len(text := given.strip()) > LONGEST_PATH:
        raise Refused(f"a view's path may be {LONGEST_PATH:,} characters long")
    if re.match(r"(?i)https?://[\w.:-]+(/|\?|$)", text):
        url = urlsplit(text)
        text = (url.path or "/") + (f"?{url.query}" if url.query else "")
    if not _OWN_PAGE.fullmatch(text):
        raise Refused("a view's path is one of this server's pages, such as /?cycle=current")
    return text
