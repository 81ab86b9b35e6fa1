"""Builds GitLab's pipeline."""

from ingest.pipeline.batch import Batch, Envelope, StatedLinks
from ingest.pipeline.compose import compose
from ingest.pipeline.read_nodes import text_links
from ingest.policy import Policy
from ingest.providers.gitlab import links
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.providers.gitlab.translate import snapshot_from
from model.items.item import ItemSnapshot


def translate(strip: Batch[Envelope]) -> Batch[ItemSnapshot]:
    """Turn GitLab's issues and merge requests into snapshots."""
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
    translate=translate,
    link_sources=[native_links, linkback_links, text_links],
)
