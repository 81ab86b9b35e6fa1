"""GitHub's pipeline."""

from ingest.nodes.text_links import text_links
from ingest.pipeline.batch import Asserted, Batch, Envelope
from ingest.pipeline.compose import compose
from ingest.pipeline.request import Request
from ingest.policy import Policy
from ingest.providers.github import links
from ingest.providers.github.settings import GitHubAccount
from ingest.providers.github.translate import draft_from
from ingest.source import Source
from model.items.item import Draft


async def fetch(request: Request, source: Source) -> Batch[Envelope]:
    """Read issues and pull requests from GitHub: by id, or the next segment of a walk."""
    return await request.fetch(source)


def translate(strip: Batch[Envelope]) -> Batch[Draft]:
    """Turn them into drafts of cards, with each pull request's checks and reviews."""
    return strip.map(draft_from)


def native_links(strip: Batch[Envelope], account: GitHubAccount) -> Batch[Asserted]:
    """Read which issues a pull request closes, and which issues block each other."""
    host = account.item_host
    return strip.map(lambda item: Asserted(item.handle, list(links.native(item.raw, host))))


def linkback_links(
    strip: Batch[Envelope], account: GitHubAccount, policy: Policy
) -> Batch[Asserted]:
    """Read the issues that Linear's bot names in its comments on a pull request."""
    bots, urls = account.linkback_bots, policy.urls
    return strip.map(
        lambda item: Asserted(item.handle, list(links.linkbacks(item.raw, bots, urls)))
    )


PIPELINE = compose(
    "github",
    fetch=fetch,
    translate=translate,
    link_sources=[native_links, linkback_links, text_links],
)
