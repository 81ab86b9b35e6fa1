"""Says where a relative link in a description leads."""

import re
from urllib.parse import urljoin

_ITEM_PATH = re.compile(r"(/-)?/(issues|work_items|merge_requests)/\d+$")


def resolve_link(item_url: str, href: str) -> str:
    """Resolve a link. An upload is the project's, and a bare path is a file of its repository."""
    project = _ITEM_PATH.sub("", item_url)
    if href.startswith(("/uploads/", "uploads/")):
        return f"{project}/{href.lstrip('/')}"
    if not href or href.startswith(("/", "#", "?")):
        return urljoin(item_url, href)
    return urljoin(f"{project}/-/blob/HEAD/", href)
