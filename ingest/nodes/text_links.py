"""The link source for providers with pull requests."""

from ingest.pipeline.batch import Batch, StatedLinks
from ingest.plugin import ConnectionSettings
from ingest.policy import Policy
from model.items.item import ItemSnapshot
from model.items.keys import Reference
from model.links import link_grammar


def text_links(
    translate: Batch[ItemSnapshot], settings: ConnectionSettings, policy: Policy
) -> Batch[StatedLinks]:
    """Read the links in each pull request's title, description and branch name."""

    def asserted(snapshot: ItemSnapshot) -> StatedLinks:
        if not snapshot.pull:
            return StatedLinks(snapshot.handle, ())
        own, branch = Reference(snapshot.key, settings.item_host), snapshot.pull.head_ref
        in_text = link_grammar.text_links(
            snapshot.title, snapshot.body, own, policy.urls, branch, snapshot.forge_account
        )
        in_branch = link_grammar.branch_links(branch, snapshot.title)
        return StatedLinks(snapshot.handle, [*in_text, *in_branch])

    return translate.map(asserted)
