"""These shared nodes run before a batch's transaction begins."""

from dataclasses import replace

from ingest.pipeline.batch import Batch, Envelope, StatedLinks
from ingest.pipeline.request import Request
from ingest.plugin import ConnectionSettings
from ingest.policy import Policy
from ingest.source import Source
from model.items.item import ItemSnapshot
from model.items.keys import Reference
from model.items.owner_header import strip_owner_header
from model.links import link_grammar


async def fetch(request: Request, source: Source) -> Batch[Envelope]:
    """Read items from the provider: by id, or the next segment of a walk."""
    return await request.fetch(source)


def strip(fetch: Batch[Envelope]) -> Batch[Envelope]:
    """Take the owner header out of each body, and keep what it claims."""

    def stripped(envelope: Envelope) -> Envelope:
        body, agent = strip_owner_header(envelope.body)
        return envelope if body == envelope.body else replace(envelope, body=body, agent=agent)

    return fetch.map(stripped)


def text_links(
    translate: Batch[ItemSnapshot], settings: ConnectionSettings, policy: Policy
) -> Batch[StatedLinks]:
    """Read the links in each pull request's title, description and branch name."""

    def links_of(item: ItemSnapshot) -> StatedLinks:
        if not item.pull:
            return StatedLinks(item.handle, ())
        own, branch = Reference(item.key, settings.item_host), item.pull.head_ref
        in_text = link_grammar.text_links(
            item.title, item.body, own, policy.urls, branch, item.forge_account
        )
        return StatedLinks(item.handle, [*in_text, *link_grammar.branch_links(branch, item.title)])

    return translate.map(links_of)
