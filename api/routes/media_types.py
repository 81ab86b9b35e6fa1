"""A request's `Accept` header decides which form of response it gets."""

from aiohttp import web
from aiohttp.helpers import parse_mimetype

HTML = "text/html"
JSON = "application/json"
GRAPHQL_RESPONSE = "application/graphql-response+json"


def preferred(request: web.Request, *offered: str) -> str:
    """Return the type that the client ranks highest. Of equals, the first that is offered wins."""
    qualities = _qualities(",".join(request.headers.getall("Accept", ())))

    def quality_of(media_type: str) -> float:
        # The most specific range counts: https://www.rfc-editor.org/rfc/rfc9110#name-accept
        ranges = (media_type, f"{media_type.partition('/')[0]}/*", "*/*")
        return next((qualities[each] for each in ranges if each in qualities), 0)

    return max(offered, key=quality_of)


def _qualities(accept: str) -> dict[str, float]:
    qualities = {}
    for entry in accept.split(","):
        try:
            quality = float(parse_mimetype(entry).parameters.get("q", 1))
        except ValueError:
            continue
        qualities[entry.partition(";")[0].strip().lower()] = quality
    return qualities
