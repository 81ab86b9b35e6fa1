"""Reads Gitea's errors. Gitea has no rate limit, but a proxy may."""

import re

from ingest.errors import CredentialRefused, Declined, Forbidden, ProviderError, RateLimited
from ingest.transport.http import ResponseParser
from ingest.transport.json_fields import text_at
from ingest.transport.reply import Reply

_UNSTATED_WAIT = 60
_REQUIRED_SCOPE = re.compile(r"required=\[([a-z:]{1,40})\]")


class NotFound(ProviderError):
    """It does not exist, or the token cannot see it. A bad token would have given 401."""


class MissingScope(Declined):
    """The token lacks a scope that a write needs."""


def raise_for_error(reply: Reply) -> None:
    message = text_at(reply.json, "message")
    said = (message or f"HTTP {reply.status}")[:200]
    match reply.status:
        case 429:
            raise RateLimited(reply.number("Retry-After") or _UNSTATED_WAIT)
        case 401:
            raise CredentialRefused(
                "Gitea refused the token; check that GITEA_TOKEN is right and has not been deleted"
            )
        case 403 if scope := _REQUIRED_SCOPE.search(said):
            raise Forbidden(f"the Gitea token lacks the scope {scope[1]}; make one that has it")
        case 403 if "limited to public" in said:
            raise Forbidden("the Gitea token is for public repositories only; make one for all")
        case 403:
            raise Forbidden(f"Gitea denied access ({said}); give the token's user read access")
        # The API's own misses have a message. One without comes from a router or a proxy.
        case 404 if message:
            raise NotFound(f"Gitea said: {said}")
        case status if status == 404 or (status < 400 and reply.json is None and not _null(reply)):
            raise ProviderError(
                f"Gitea's API is not at that address (HTTP {status}); check LANEWAY_GITEA_URL"
            )
        case status if 400 <= status < 500:
            raise ProviderError(f"Gitea answered HTTP {status}: {said}")


def _raise_for_write_error(reply: Reply) -> None:
    """Raise `Declined` for what no retry would change."""
    message = text_at(reply.json, "message")
    said = (message or f"HTTP {reply.status}")[:200]
    match reply.status:
        case 204:
            return
        case 403 if scope := _REQUIRED_SCOPE.search(said):
            raise MissingScope(f"the Gitea token lacks the scope {scope[1]}; make one that has it")
        case 403:
            raise Declined(f"Gitea denied the write ({said}); give the token's user write access")
        case 400 | 404 | 409 | 412 | 413 | 422 | 423 if message:
            raise Declined(f"Gitea said: {said}")
        case 301 | 302 | 307 | 308:
            raise ProviderError("Gitea redirected the write, as it does after a rename")
    raise_for_error(reply)


def _null(reply: Reply) -> bool:
    """Say whether the body is null, as some lists are when they are empty."""
    return reply.body.strip() == b"null"


PARSER = ResponseParser("Gitea", raise_for_error, budget=lambda _: None)
WRITE_PARSER = ResponseParser("Gitea", _raise_for_write_error, budget=lambda _: None)
