"""A body is rendered only after its snapshot has ended."""

from model.items.keys import Provider


class PendingHtml(str):
    """This placeholder stands in a result until then, and passes for a string meanwhile."""

    body: str
    provider: Provider
    url: str
    prefixes: frozenset[str]
    # Rendering sets this to the HTML, as a JSON string.
    encoded: bytes

    @classmethod
    def of(cls, body: str, provider: Provider, url: str, prefixes: frozenset[str]) -> "PendingHtml":
        pending = cls()
        pending.body, pending.prefixes = body, prefixes
        pending.provider, pending.url = provider, url
        return pending
