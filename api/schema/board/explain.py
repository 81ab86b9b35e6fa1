"""Explains why an item is, or is not, on the board, in its lane and in its team."""

from collections.abc import AsyncIterator, Mapping
from datetime import datetime
from typing import Any

import strawberry

from api.context import Info
from api.schema import refs
from api.schema.agents.explanations import explain_agents
from api.schema.refs import Named
from api.schema.teams import attribution
from model.board.card import ArchiveReason
from model.board.issue_lane import choose_lane
from model.items.item import MergeBlocker, Pull
from model.items.references import ItemUrls
from model.program import PROGRAM
from model.store.board import cards, status_rules
from model.store.db.transaction import Transaction
from model.store.scopes import statuses
from model.store.sync import runs
from model.sync.run import DeliveryResult
from model.sync.scope import in_workspace, patterns_over

# Each explanation is a topic with a sentence or two.
Explanations = AsyncIterator[tuple[str, str]]

_ARCHIVED = {
    ArchiveReason.ARCHIVED_AT_PROVIDER: "it is archived at the provider",
    ArchiveReason.TRASHED: "it is in the provider's trash",
    ArchiveReason.DELETED: "it is gone: the provider no longer has it",
    ArchiveReason.MOVED: "it was transferred, and the provider gave it a new id",
    ArchiveReason.DISPLACED: "another item has taken its key",
    ArchiveReason.OUT_OF_SCOPE: "it moved to a scope that is not enabled",
    ArchiveReason.SCOPE_DISABLED: "its scope is not enabled",
    ArchiveReason.SCOPE_MISSING: "its scope is missing at the provider",
    ArchiveReason.AGED_OUT: "it closed long enough ago to age out",
    ArchiveReason.BY_PERSON: "a person archived it on this board",
}
_BLOCKED = {
    MergeBlocker.CONFLICT: " It is in conflict with its base branch.",
    MergeBlocker.RULES: " The provider does not allow the merge yet: a required check may not have"
    " reported, a workflow may await approval, or the branch may be out of date.",
    MergeBlocker.UNKNOWN: " The provider has not said whether it can be merged.",
}


@strawberry.type
class Finding:
    topic: str
    text: str


async def _explain_place(tx: Transaction, wanted: Named) -> Explanations:
    if len(wanted.items) > 1:
        urls = " and ".join(sorted(item["url"] for item in wanted.items))
        yield "board", f"{wanted.text} is ambiguous, so a bare key links to neither: {urls}."
    ids = [item["id"] for item in wanted.items]
    for item in sorted(await cards.facts(tx, set(ids)), key=lambda each: ids.index(each.id)):
        card, seen = item.stored, item.seen
        assert card
        if card.archive_reason:
            why = _ARCHIVED[ArchiveReason(card.archive_reason)]
            yield "board", f"{item.key} is off the board: {why}."
        else:
            yield "board", f"{item.key} is in {card.state}."
        if seen.pull:
            yield "lane", _described(seen.pull)
        elif card.lane != card.resolved_state:
            yield (
                "lane",
                f"A person moved it to {card.lane} on this board. That holds until its state at"
                f" the provider, which gives {card.resolved_state}, changes.",
            )
        else:
            yield "lane", choose_lane(seen, await status_rules.load(tx)).why
        if origin := await runs.origin(tx, item.id):
            yield "read", f"It was last read at {_time(origin['read_at'])}."


async def _explain_absence(tx: Transaction, wanted: Named) -> Explanations:
    if wanted.items:
        return
    yield "board", f"{wanted.text} is not mirrored."
    if not (reference := wanted.reference):
        return
    repo, scopes = reference.key.repo, await statuses.scopes(tx)
    there = [scope for scope in scopes if reference.host in ("", scope["host"])]
    own = [scope for scope in there if repo in (scope["repo"], *scope["former_repos"])]
    scope = next(iter(own or [s for s in there if s["repo"] in patterns_over(repo)]), None)
    if not own and await statuses.was_removed(tx, repo, reference.host):
        yield "scope", f"The scope {repo} was removed. Add it in the settings to mirror it again."
    elif scope and not in_workspace(reference, scope["workspaces"]):
        yield "scope", f"It is in the workspace {reference.workspace}, which is not mirrored."
    elif scope and scope["archived"]:
        yield "scope", f"The scope {repo} is archived at the provider. Enable it to mirror it."
    elif not scope or not scope["enabled"]:
        yield "scope", f"The scope {repo} is not enabled. Enable it in the settings."
    elif tombstone := await runs.tombstone(tx, [str(reference.key)]):
        why = "it is confidential" if tombstone["erased"] else "the provider does not have it"
        yield "read", f"It is gone: a read at {_time(tombstone['read_at'])} found that {why}."
    else:
        yield "scope", _why_unread(scope)


async def _explain_reads(tx: Transaction, wanted: Named) -> Explanations:
    names = await refs.recorded_names(tx, wanted)
    for read in await runs.queued(tx, names):
        if read["error"]:
            what = "It is set aside" if read["set_aside"] else "Its read failed"
            yield "queue", f"{what}: {read['error']}. The next try is at {_time(read['due_at'])}."
        else:
            yield "queue", f"It has been waiting in the queue since {_time(read['queued_at'])}."
    for delivery in await runs.deliveries(tx, None, names, 1):
        # The record says what became of the delivery at the time; its read may be long done.
        accepted = delivery["result"] == DeliveryResult.QUEUED
        outcome = "accepted" if accepted else delivery["result"].lower()
        result = " ".join(filter(None, (outcome, delivery["detail"])))
        at = _time(delivery["at"])
        yield "delivery", f"Its last delivery was {delivery['event']} at {at}: {result}."


async def _explain_team(tx: Transaction, wanted: Named) -> Explanations:
    for text in await attribution.explained(tx, [item["id"] for item in wanted.items]):
        yield "team", text


_EXPLAINERS = (_explain_place, _explain_team, explain_agents, _explain_absence, _explain_reads)


def _why_unread(scope: Mapping[str, Any]) -> str:
    if error := scope["last_error"] or scope["bulk_error"]:
        return f"Its scope's last sweep failed: {error}."
    if not scope["watermark"]:
        return "Its scope's first sweep has not finished."
    return (
        "Its scope is enabled. If it exists, it is newer than the last sweep, or outside the cold"
        " start, which leaves out old backlog and old finished work. Read it again, or run"
        f" `{PROGRAM} backfill`."
    )


def _described(pull: Pull) -> str:
    state = "a draft" if pull.draft and pull.state == "OPEN" else pull.state.lower()
    review = "requested" if pull.review == "NONE" and pull.review_requested else pull.review
    return (
        f"It is {state}. Review: {review.lower().replace('_', ' ')}. Checks:"
        f" {pull.checks.lower()}. Unresolved threads: {pull.unresolved_threads}."
    ) + (_BLOCKED[pull.merge_blocker] if pull.merge_blocker else "")


def _time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"


async def _explanations(tx: Transaction, urls: ItemUrls, ref: str) -> list[Finding]:
    wanted = await refs.named_in(tx, urls, ref)
    return [
        Finding(topic=topic, text=text)
        for explainer in _EXPLAINERS
        async for topic, text in explainer(tx, wanted)
    ]


@strawberry.type
class Query:
    @strawberry.field(description="Why an item is, or is not, on the board, in its lane and team.")
    async def explain(self, info: Info, ref: str) -> list[Finding]:
        return await info.context.read(_explanations, info.context.store.urls, ref)
