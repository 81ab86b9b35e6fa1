"""Jira's pipeline."""

from ingest.pipeline.batch import Asserted, Batch, Envelope
from ingest.pipeline.compose import compose
from ingest.pipeline.request import Request
from ingest.providers.jira import links
from ingest.providers.jira.settings import JiraAccount
from ingest.providers.jira.translate import draft_from
from ingest.source import Source
from model.items.item import Draft


async def fetch(request: Request, source: Source) -> Batch[Envelope]:
    """Read issues from Jira: by id, or the next segment of a project's changes."""
    return await request.fetch(source)


def translate(strip: Batch[Envelope], account: JiraAccount) -> Batch[Draft]:
    """Turn Jira's issues into drafts of cards."""
    return strip.map(lambda issue: draft_from(issue, account))


def issue_links(strip: Batch[Envelope], account: JiraAccount) -> Batch[Asserted]:
    """Read which issues each one blocks, duplicates or relates to."""
    host = account.item_host
    return strip.map(lambda issue: Asserted(issue.handle, list(links.issue_links(issue.raw, host))))


PIPELINE = compose("jira", fetch=fetch, translate=translate, link_sources=[issue_links])
