"""Reads the dependencies that a Gitea item states."""

from collections.abc import Iterator

from ingest.providers.gitea.translate import key_of
from ingest.transport.json_fields import Json
from model.items.keys import Reference
from model.links.link import Origin, Relation, StatedLink


def dependencies(item: Json, host: str) -> Iterator[StatedLink]:
    """Yield both directions from the blocked item, which spares a request for every item.

    An issue often waits for the pull request that closes it. To say that the pull request blocks it
    would take that off its card. A blocker that the token may not see has no key.
    """
    for blocker in item.get("blockers", ()):
        if key := key_of(blocker):
            other = Reference(key, host)
            yield StatedLink(other, Relation.BLOCKED_BY, Origin.NATIVE)
            if item.get("pull_request") or not blocker.get("pull_request"):
                yield StatedLink(other, Relation.BLOCKS, Origin.NATIVE, inbound=True)
