"""Builds Gitea's pipeline."""

from ingest.pipeline.batch import Batch, Envelope, StatedLinks
from ingest.pipeline.compose import compose
from ingest.pipeline.read_nodes import text_links
from ingest.providers.gitea import links
from ingest.providers.gitea.settings import GiteaSettings
from ingest.providers.gitea.translate import snapshot_from
from model.items.item import ItemSnapshot


def translate(strip: Batch[Envelope]) -> Batch[ItemSnapshot]:
    """Turn Gitea's items into snapshots, with each pull request's statuses and reviews."""
    return strip.map(snapshot_from)


def native_links(strip: Batch[Envelope], settings: GiteaSettings) -> Batch[StatedLinks]:
    """Read which issues and pull requests each item depends on."""
    host = settings.item_host
    return strip.map(
        lambda item: StatedLinks(item.handle, list(links.dependencies(item.raw, host)))
    )


PIPELINE = compose("gitea", translate=translate, link_sources=[native_links, text_links])
