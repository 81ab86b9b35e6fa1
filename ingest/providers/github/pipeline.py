"""Builds GitHub's pipeline."""

from ingest.pipeline.batch import Batch, Envelope, StatedLinks
from ingest.pipeline.compose import compose
from ingest.pipeline.read_nodes import text_links
from ingest.policy import Policy
from ingest.providers.github import links
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.translate import snapshot_from
from model.items.item import ItemSnapshot


def translate(strip: Batch[Envelope]) -> Batch[ItemSnapshot]:
    """Turn GitHub's items into snapshots, with each pull request's checks and reviews."""
    return strip.map(snapshot_from)


def native_links(strip: Batch[Envelope], settings: GitHubSettings) -> Batch[StatedLinks]:
    """Read which issues a pull request closes, and which issues block each other."""
    host = settings.item_host
    return strip.map(lambda item: StatedLinks(item.handle, list(links.native(item.raw, host))))


def linkback_links(
    strip: Batch[Envelope], settings: GitHubSettings, policy: Policy
) -> Batch[StatedLinks]:
    """Read the issues that Linear's bot names in its comments on a pull request."""
    bots, urls = settings.linkback_bots, policy.urls
    return strip.map(
        lambda item: StatedLinks(item.handle, list(links.linkbacks(item.raw, bots, urls)))
    )


PIPELINE = compose(
    "github",
    translate=translate,
    link_sources=[native_links, linkback_links, text_links],
)
