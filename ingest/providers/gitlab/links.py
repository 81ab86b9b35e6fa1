"""Reads the links that GitLab itself knows of an item, and those that Linear's bot left on it."""

import re
from collections.abc import Iterator

from ingest.pipeline.batch import Envelope
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.transport.json_fields import Json, number_at, objects, text_at
from model.items.keys import Key, Reference
from model.items.references import ItemUrls, parse_key
from model.links.link import Origin, Relation, StatedLink
from model.links.prose import prose

# These are as seen from the issue that was asked about.
_RELATIONS = {"blocks": Relation.BLOCKS, "is_blocked_by": Relation.BLOCKED_BY}
# Linear folds the issue's description into its comment, after the summary that links to it.
_FOLDED = re.compile(r"</summary>.*?(?:</details>|\Z)", re.DOTALL | re.IGNORECASE)
_LINEAR_URL = re.compile(r"https://linear\.app/[\w-]{1,100}/issue/\w{1,50}-\d{1,9}\b")


def native(item: Envelope, settings: GitLabSettings) -> Iterator[StatedLink]:
    raw = item.raw
    stated = [(issue, Relation.CLOSES) for issue in objects(raw.get("closes_issues"))]
    for issue in objects(raw.get("links")):
        stated.append((issue, _RELATIONS.get(issue.get("link_type") or "", Relation.RELATES)))
    if raw.get("duplicate_of") and raw.get("state") == "closed":
        stated.append((raw["duplicate_of"], Relation.DUPLICATES))
    for issue, relation in stated:
        if other := _reference(issue, item, settings):
            yield StatedLink(other, relation, Origin.NATIVE)


def linkbacks(item: Envelope, urls: ItemUrls) -> Iterator[StatedLink]:
    for comment in item.raw.get("linkbacks") or ():
        for url in _LINEAR_URL.findall(prose(_FOLDED.sub("\n\n", comment))):
            if other := urls.parse(url):
                yield StatedLink(other, Relation.RELATES, Origin.LINKBACK)


def _reference(issue: Json, item: Envelope, settings: GitLabSettings) -> Reference | None:
    """Return the linked issue's reference. An external tracker's issue has its key for an id."""
    if external := parse_key(text_at(issue, "id") or ""):
        return Reference(external)
    key = parse_key(text_at(issue, "references", "full") or "")
    number, project = number_at(issue, "iid"), item.handle.scope
    if not key and number and text_at(issue, "project_id") == project.provider_id:
        key = Key(project.repo, "#", number)
    key = key or settings.key_at(text_at(issue, "web_url") or "")
    return Reference(key, settings.item_host) if key else None
