"""Reads the links that a Linear issue states."""

from collections.abc import Collection, Iterator

from ingest.providers.linear.settings import HOST
from ingest.transport.json_fields import Json, dig, nodes
from model.items.keys import Reference
from model.items.references import ItemUrls, parse_key
from model.links.link import Origin, Relation, StatedLink

# Each row has a list, the field with the other issue, and what each type means from this side.
_RELATIONS = (
    (
        "relations",
        "relatedIssue",
        {"blocks": Relation.BLOCKS, "duplicate": Relation.DUPLICATES, "related": Relation.RELATES},
    ),
    ("inverseRelations", "issue", {"blocks": Relation.BLOCKED_BY, "related": Relation.RELATES}),
)
_INTEGRATIONS = ("github", "gitlab")


def relations(issue: Json) -> Iterator[StatedLink]:
    for name, other, meanings in _RELATIONS:
        for relation in nodes(issue, name):
            key = parse_key(dig(relation, other, "identifier") or "")
            if key and relation["type"] in meanings:
                yield StatedLink(Reference(key, HOST), meanings[relation["type"]], Origin.NATIVE)


def attachments(
    issue: Json, trusted_hosts: Collection[str], urls: ItemUrls
) -> Iterator[StatedLink]:
    """Yield only what Linear's own integrations attached, since anyone can attach a URL."""
    for attachment in nodes(issue, "attachments"):
        pull = urls.parse_pull_request(attachment.get("url") or "")
        source = (attachment.get("sourceType") or "").lower()
        if pull and source in _INTEGRATIONS and pull.host in trusted_hosts:
            closes = dig(attachment, "metadata", "linkKind") in (None, "closes")
            relation = Relation.CLOSES if closes else Relation.RELATES
            yield StatedLink(pull, relation, Origin.ATTACHMENT, inbound=True)
