"""A body that is yet to be rendered."""

from model.items.keys import Provider


class PendingHtml(str):
    """It stands in a result until the snapshot has ended, and passes for a string meanwhile."""

    body: str
    provider: Provider
    url: str
    prefixes: frozenset[str]
    # The HTML as a JSON string, once it is rendered.
    encoded: bytes

    @classmethod
    def of(cls, body: str, provider: Provider, url: str, prefixes: frozenset[str]) -> "PendingHtml":
        pending = cls()
        pending.body, pending.provider, pending.url, pending.prefixes = (
            body,
            provider,
            url,
            prefixes,
        )
        return pending
