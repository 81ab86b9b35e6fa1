"""Declares what agents' pull requests need from a provider's client."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ingest.advice import Advice
from model.items.keys import Handle, ScopeName
from model.pulls.activity import FailedCheck, NewPullRequest, OpenedPullRequest, PullActivity

# A reader keeps this many of a log's last bytes.
LOG_TAIL_BYTES = 64_000


class PullRequests(Protocol):
    """A scope here has its name and its id. A handle has its key and its scope's id."""

    async def is_public(self, scope: ScopeName) -> bool:
        """Say whether more people may read the repository than those who were given access."""
        ...

    async def latest_from(self, scope: ScopeName, branch: str) -> OpenedPullRequest | None:
        """Find the open pull request from this branch, or else the newest. A fork's is not it."""
        ...

    async def open(self, scope: ScopeName, pull: NewPullRequest) -> OpenedPullRequest:
        """Send it once, and not as a draft. Raise `Declined` where the provider will not do it.

        The body keeps its first line, an HTML comment, and commands nothing.
        """
        ...

    async def activity(self, handle: Handle) -> PullActivity | None:
        """Return None if it is gone. Checks that the credential may not read are left out."""
        ...

    async def log_tail(self, handle: Handle, check: FailedCheck) -> str:
        """Fetch the end of a log that has a `log_source`, less the provider's own markup."""
        ...

    async def advice(self, scopes: Sequence[ScopeName]) -> list[Advice]:
        """Check, without writing, that pull requests can be opened and their logs read."""
        ...


@runtime_checkable
class HasPullRequests(Protocol):
    pull_requests: PullRequests
