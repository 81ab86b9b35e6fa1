"""GitLab's pipeline."""

from ingest.nodes.text_links import text_links
from ingest.pipeline.batch import Batch, Envelope, StatedLinks
from ingest.pipeline.compose import compose
from ingest.pipeline.request import Request
from ingest.policy import Policy
from ingest.providers.gitlab import links
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.providers.gitlab.translate import snapshot_from
from ingest.source import Source
from model.items.item import ItemSnapshot


async def fetch(request: Request, source: Source) -> Batch[Envelope]:
    """Read issues and merge requests from GitLab: by id, or the next segment of a walk."""
    return await request.fetch(source)


def translate(strip: Batch[Envelope]) -> Batch[ItemSnapshot]:
    """Turn GitLab's issues and merge requests into drafts."""
    return strip.map(snapshot_from)


def native_links(strip: Batch[Envelope], settings: GitLabSettings) -> Batch[StatedLinks]:
    """Read which issues each merge request closes, and how issues are linked to each other."""
    return strip.map(lambda item: StatedLinks(item.handle, list(links.native(item, settings))))


def linkback_links(strip: Batch[Envelope], policy: Policy) -> Batch[StatedLinks]:
    """Read the issues that Linear's bot has named in comments on each merge request."""
    return strip.map(
        lambda item: StatedLinks(item.handle, list(links.linkbacks(item, policy.urls)))
    )


PIPELINE = compose(
    "gitlab",
    fetch=fetch,
    translate=translate,
    link_sources=[native_links, linkback_links, text_links],
)
