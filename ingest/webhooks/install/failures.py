"""Says what can go wrong with one target, and when to stop trying the others."""

from ingest.errors import ProviderError, Unavailable

# All but the first come from a reply of an unexpected shape.
FAILURES = (ProviderError, KeyError, TypeError, AttributeError)

_MOST_UNANSWERED = 3


class Outage:
    """It spares a provider that is down a request for each of a thousand repositories."""

    def __init__(self) -> None:
        self._unanswered = 0

    def count(self, error: Exception) -> None:
        self._unanswered += isinstance(error, Unavailable)

    @property
    def is_certain(self) -> bool:
        return self._unanswered >= _MOST_UNANSWERED
