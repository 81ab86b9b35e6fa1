"""Says where a relative link in a body leads."""

from urllib.parse import urljoin


def resolve_link(item_url: str, href: str) -> str:
    """Resolve a link. An attachment, like any bare path, is under the repository."""
    if not href or (href.startswith(("/", "#", "?")) and not href.startswith("/attachments/")):
        return urljoin(item_url, href)
    return urljoin(urljoin(item_url, ".."), href.lstrip("/"))
