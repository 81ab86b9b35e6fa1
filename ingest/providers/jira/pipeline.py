"""Builds Jira's pipeline."""

from ingest.pipeline.batch import Batch, Envelope, StatedLinks
from ingest.pipeline.compose import compose
from ingest.providers.jira import links
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.translate import snapshot_from
from model.items.item import ItemSnapshot


def translate(strip: Batch[Envelope], settings: JiraSettings) -> Batch[ItemSnapshot]:
    """Turn Jira's issues into snapshots."""
    return strip.map(lambda issue: snapshot_from(issue, settings))


def issue_links(strip: Batch[Envelope], settings: JiraSettings) -> Batch[StatedLinks]:
    """Read which issues each one blocks, duplicates or relates to."""
    host = settings.item_host
    return strip.map(
        lambda issue: StatedLinks(issue.handle, list(links.issue_links(issue.raw, host)))
    )


PIPELINE = compose("jira", translate=translate, link_sources=[issue_links])
