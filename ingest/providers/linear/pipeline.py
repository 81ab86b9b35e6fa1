"""Linear's pipeline."""

from ingest.agents.nodes import agent_tickets, dispatch
from ingest.pipeline.batch import Asserted, Batch, Envelope
from ingest.pipeline.compose import compose
from ingest.pipeline.request import Request
from ingest.policy import Policy
from ingest.providers.linear import links
from ingest.providers.linear.translate import draft_from
from ingest.source import Source
from model.items.item import Draft


async def fetch(request: Request, source: Source) -> Batch[Envelope]:
    """Read issues from Linear: by id, or the next segment of a team's changes."""
    return await request.fetch(source)


def translate(strip: Batch[Envelope]) -> Batch[Draft]:
    """Turn Linear's issues into drafts of cards."""
    return strip.map(draft_from)


def relation_links(strip: Batch[Envelope]) -> Batch[Asserted]:
    """Read which issues each one blocks, duplicates or relates to."""
    return strip.map(lambda issue: Asserted(issue.handle, list(links.relations(issue.raw))))


def attachment_links(strip: Batch[Envelope], policy: Policy) -> Batch[Asserted]:
    """Read the pull requests that Linear's integrations have attached."""
    hosts, urls = policy.trusted_hosts, policy.urls
    return strip.map(
        lambda issue: Asserted(issue.handle, list(links.attachments(issue.raw, hosts, urls)))
    )


PIPELINE = compose(
    "linear",
    fetch=fetch,
    translate=translate,
    link_sources=[relation_links, attachment_links],
    more=[agent_tickets, dispatch],
)
