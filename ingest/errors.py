"""How a provider can fail. Messages are shown to users: name the fix, never a secret."""


class ProviderError(Exception):
    """A request failed, and asking again at once would not help."""


class Unavailable(ProviderError):
    """A broken connection or a 5xx: worth retrying."""


class TimedOut(Unavailable):
    """No reply came in time. It is not retried at once, since that would double the wait."""


class UnexpectedReply(ProviderError):
    """A reply lacks a part that Laneway cannot do without."""

    def __init__(self, what: str) -> None:
        super().__init__(f"unexpected reply: {what}")


class TooHeavy(ProviderError):
    """The provider refused the size of the request, or gave up on it: ask for less."""


class CredentialRefused(ProviderError):
    """The credential is wrong or has expired, whatever status the provider chose for that."""


class Forbidden(ProviderError):
    """A good credential lacks a permission."""


class CursorRefused(ProviderError):
    """The provider no longer takes this cursor."""


class RateLimited(ProviderError):
    """The provider wants no request for `seconds`."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate limited for {seconds:.0f} s")
        self.seconds = seconds


class BadSignature(Exception):
    """A delivery's signature is missing, wrong or stale."""


class Malformed(Exception):
    """A delivery's body is not what the provider sends."""
