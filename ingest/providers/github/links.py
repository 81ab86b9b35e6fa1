"""Reads the links that GitHub itself holds, and those that Linear's bot leaves in comments."""

import re
from collections.abc import Collection, Iterator

from ingest.providers.github.people import login_of
from ingest.providers.github.translate import key_of
from ingest.transport.json_fields import Json, nodes
from model.items.keys import Reference
from model.items.references import ItemUrls
from model.links.link import Origin, Relation, StatedLink

_NATIVE = {
    "closingIssuesReferences": Relation.CLOSES,
    "blockedBy": Relation.BLOCKED_BY,
    "blocking": Relation.BLOCKS,
}
_PART = re.compile(
    r"^[ ]{0,3}>.*|<(?P<closing>/?)(?P<tag>details|summary|blockquote)\b"
    r"|(?P<url>https://linear\.app/[^\s\"'<>()]+)",
    re.IGNORECASE | re.MULTILINE,
)


def native(item: Json, host: str) -> Iterator[StatedLink]:
    for name, relation in _NATIVE.items():
        for key in filter(None, map(key_of, nodes(item, name))):
            yield StatedLink(Reference(key, host), relation, Origin.NATIVE)


def linkbacks(item: Json, bots: Collection[str], urls: ItemUrls) -> Iterator[StatedLink]:
    """Yield the links in the bot's comments. The author decides, since anyone can copy its text."""
    for comment in nodes(item, "comments"):
        if login_of(comment.get("author")).lower() in bots:
            for issue in _announced(comment.get("body") or "", urls):
                yield StatedLink(issue, Relation.RELATES, Origin.LINKBACK)


def _announced(comment: str, urls: ItemUrls) -> Iterator[Reference]:
    """Yield links that stand alone or head a <details>, not those in the description it quotes."""
    depth, in_summary = 0, False
    for part in _PART.finditer(comment):
        if part["url"]:
            issue = urls.parse(part["url"].rstrip(".,;:!?"))
            if issue and issue.key.sigil == "-" and (not depth or in_summary):
                yield issue
        elif (part["tag"] or "").lower() == "summary":
            in_summary = depth == 1 and not part["closing"]
        elif part["tag"]:
            depth = max(0, depth - 1) if part["closing"] else depth + 1
