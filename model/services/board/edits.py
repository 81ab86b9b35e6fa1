"""What people change on the board itself."""

from collections.abc import Sequence
from uuid import UUID

from model.board.card import IssueState, StatusRule
from model.board.status_rules import checked, version_of
from model.errors import Refused
from model.items.keys import Key, Reference
from model.links.link import Origin, Relation, StatedLink
from model.store.board import cards, dirty_marks, status_rules
from model.store.db.changes import changing
from model.store.db.database import Store
from model.store.db.lock_timeouts import retry_on_lock_timeout
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.items.links import Links
from model.store.sync import queue
from model.store.teams import attribution
from model.sync.run import Feed

sql = Statements(__file__)

_WHERE_TO_EDIT = {
    Origin.NATIVE: "the provider's own closing reference",
    Origin.ATTACHMENT: "an attachment on the issue",
    Origin.LINKBACK: "a link-back comment on the pull request",
    Origin.TEXT: "the pull request's title or description",
    Origin.BRANCH: "the pull request's branch name",
}


async def set_issue_state(store: Store, item_id: UUID, state: IssueState) -> None:
    async with changing(store, "a person, on this board") as change:
        await cards.settle(change, [item_id], moves={item_id: state})


async def set_status_rules(
    store: Store, rules: Sequence[StatusRule], version: str | None = None
) -> list[StatusRule]:
    tidy = checked(rules)
    cause = "a change of status rules"
    async with changing(store, cause) as change:
        if version is not None and version != version_of(await status_rules.load(change.tx)):
            raise Refused(
                "the status rules have changed since that version, so nothing was saved;"
                " read them again"
            )
        await status_rules.replace(change.tx, tidy)
        mark = await dirty_marks.owe(change)
    await dirty_marks.resolve_again(store, cause, mark=mark)
    return tidy


async def link_pull_request(store: Store, pull_id: UUID, reference: Reference) -> None:
    """The issue need not be mirrored: the link then waits for it."""
    async with changing(store, "a pull request was linked") as change:
        link = StatedLink(reference, Relation.CLOSES, Origin.EXPLICIT)
        ends = await Links(change.tx).add([(pull_id, link)])
        await attribution.settle(change, ends, ends)


async def unlink_pull_request(store: Store, pull_id: UUID, key: Key, issues: list[UUID]) -> None:
    """Only an explicit link can go: the others mirror what a provider says.

    `issues` are the mirrored items that the key names.
    """
    async with changing(store, "a pull request was unlinked") as change:
        tx = change.tx
        unlinked = await tx.column(sql.unlink, pull_id, str(key), issues)
        if not unlinked and (origin := await tx.value(sql.shown_by, pull_id, issues)):
            raise Refused(
                f"the link to {key} comes from {_WHERE_TO_EDIT[origin]}; change that, or"
                " link the pull request to the right issue, which replaces it"
            )
        ends = {pull_id, *filter(None, unlinked)} if unlinked else set()
        await attribution.settle(change, ends, ends)


async def retry_set_aside(store: Store, token: str | None) -> int:
    async def retry(tx: Transaction) -> int:
        due = await tx.rows(sql.retry, token)
        for connection_id, feed in due:
            queue.notify(tx, connection_id, Feed(feed))
        return len(due)

    return await retry_on_lock_timeout(store, retry)
