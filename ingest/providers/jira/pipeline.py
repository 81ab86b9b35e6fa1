"""Jira's pipeline."""

from ingest.pipeline.batch import Batch, Envelope, StatedLinks
from ingest.pipeline.compose import compose
from ingest.pipeline.request import Request
from ingest.providers.jira import links
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.translate import snapshot_from
from ingest.source import Source
from model.items.item import ItemSnapshot


async def fetch(request: Request, source: Source) -> Batch[Envelope]:
    """Read issues from Jira: by id, or the next segment of a project's changes."""
    return await request.fetch(source)


def translate(strip: Batch[Envelope], settings: JiraSettings) -> Batch[ItemSnapshot]:
    """Turn Jira's issues into drafts of cards."""
    return strip.map(lambda issue: snapshot_from(issue, settings))


def issue_links(strip: Batch[Envelope], settings: JiraSettings) -> Batch[StatedLinks]:
    """Read which issues each one blocks, duplicates or relates to."""
    host = settings.item_host
    return strip.map(
        lambda issue: StatedLinks(issue.handle, list(links.issue_links(issue.raw, host)))
    )


PIPELINE = compose("jira", fetch=fetch, translate=translate, link_sources=[issue_links])
