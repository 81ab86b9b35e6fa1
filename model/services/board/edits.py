"""Applies people's edits to the board: local moves, status rules and explicit links."""

from collections.abc import Sequence
from uuid import UUID

from model.board.card import IssueState, StatusRule
from model.board.status_rules import checked, require_version
from model.errors import Refused
from model.items.keys import Key, Reference
from model.links.link import Origin, Relation, StatedLink
from model.services.board.resolve import move_card
from model.services.changes import changing
from model.store.board import status_rules
from model.store.db.database import Store
from model.store.items.links import Links

_WHERE_TO_EDIT = {
    Origin.NATIVE: "the provider's own closing reference",
    Origin.ATTACHMENT: "an attachment on the issue",
    Origin.LINKBACK: "a link-back comment on the pull request",
    Origin.TEXT: "the pull request's title or description",
    Origin.BRANCH: "the pull request's branch name",
}


async def set_issue_state(store: Store, item_id: UUID, state: IssueState) -> None:
    async with changing(store, "a person, on this board") as change:
        await move_card(change, item_id, state)


async def set_status_rules(
    store: Store, rules: Sequence[StatusRule], version: str | None = None
) -> list[StatusRule]:
    tidy = checked(rules)
    async with changing(store, "a change of status rules") as change:
        if version is not None:
            require_version(await status_rules.load(change.tx), version, "status rules")
        await status_rules.replace(change, tidy)
    return tidy


async def link_pull_request(store: Store, pull_id: UUID, reference: Reference) -> None:
    """Store an explicit link. If the issue is not mirrored, the link waits for it."""
    async with changing(store, "a pull request was linked") as change:
        link = StatedLink(reference, Relation.CLOSES, Origin.EXPLICIT)
        await Links(change).add([(pull_id, link)])


async def unlink_pull_request(store: Store, pull_id: UUID, key: Key, issues: list[UUID]) -> None:
    """Remove an explicit link. Any other mirrors what a provider says, and cannot be removed.

    `issues` are the mirrored items that the key names.
    """
    async with changing(store, "a pull request was unlinked") as change:
        links = Links(change)
        if await links.remove_explicit(pull_id, key, issues):
            return
        if origin := await links.origin_shown(pull_id, issues):
            raise Refused(
                f"the link to {key} comes from {_WHERE_TO_EDIT[origin]}; change that, or"
                " link the pull request to the right issue, which replaces it"
            )
