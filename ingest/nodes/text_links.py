"""The link source for providers with pull requests."""

from ingest.pipeline.batch import Asserted, Batch
from ingest.plugin import Account
from ingest.policy import Policy
from model.items.item import Draft
from model.items.keys import Reference
from model.links import link_grammar


def text_links(translate: Batch[Draft], account: Account, policy: Policy) -> Batch[Asserted]:
    """Read the links in each pull request's title, description and branch name."""

    def asserted(draft: Draft) -> Asserted:
        if not draft.pull:
            return Asserted(draft.handle, ())
        own, branch = Reference(draft.key, account.item_host), draft.pull.head_ref
        in_text = link_grammar.text_links(
            draft.title, draft.body, own, policy.urls, branch, draft.forge_account
        )
        in_branch = link_grammar.branch_links(branch, draft.title)
        return Asserted(draft.handle, [*in_text, *in_branch])

    return translate.map(asserted)
