"""Waits until an item reaches a state. The change log wakes it, and only for that item."""

from contextlib import suppress
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from api.live.log_follower import LogFollower
from api.mcp.arguments import AnyCase, Arguments, Ref, Several
from api.mcp.caller_api import CallerApi
from api.mcp.item_states import GOALS, Goal, states_of, why_unreachable
from api.mcp.items import SUMMARY, WRITES, ItemSummary, Write, found_in, not_mirrored
from api.mcp.tool import Answer, Tool
from model.errors import Refused
from model.store.board import log

# Clients and proxies commonly give a silent request up after a minute.
LONGEST_SECONDS = 50

_QUERY = f"""
query($ref: String!) {{
  board {{ revision }}
  outbox(ref: $ref, first: 1) {{ id }}
  issue(ref: $ref) {{ id forgeState ...summary ...writes }}
  pullRequest(ref: $ref) {{ id ...summary }}
}} {SUMMARY} {WRITES}"""


class WaitForItem(Arguments):
    ref: Ref
    until: Several[AnyCase[Goal]] = Field(
        min_length=1,
        description="Any of these ends the wait. CLOSED is no longer open, merged or not. READY is"
        " approved and free to merge. WRITTEN is an issue whose last write the provider has taken.",
    )
    timeout_seconds: float = Field(45, ge=0, le=LONGEST_SECONDS)


class AwaitedItem(ItemSummary):
    writes: list[Write] = Field([], description="Those that are still queued, or have failed.")


class Waited(Answer):
    outcome: Literal["REACHED", "TIMED_OUT", "UNREACHABLE", "INTERRUPTED"]
    detail: str
    reached: list[Goal] = Field([])
    item: AwaitedItem | None = None


async def wait_for_item(api: CallerApi, given: WaitForItem) -> Waited:
    revision, item = await _read(api, given.ref)
    if not item:
        raise await not_mirrored(api, given.ref)
    _require_possible(item, given.until)
    if ended := _ending(item, given.until):
        return ended
    # The id stays with the item when it moves, and its key may pass to another.
    id = item["id"]
    with suppress(TimeoutError):
        async with (
            api.waits.at_most(given.timeout_seconds, api.grant),
            api.following_changes() as follower,
        ):
            while True:
                await _until_changed(follower, revision, UUID(id))
                revision, item = await _read(api, id)
                if ended := _ending(item, given.until):
                    return ended
    last_seen = AwaitedItem.model_validate(item)
    if api.waits.is_stopping:
        detail = "The server is stopping. Call again in a moment to go on waiting."
        return Waited(outcome="INTERRUPTED", detail=detail, item=last_seen)
    detail = (
        f"Laneway has not seen it get there in {given.timeout_seconds:g} s. You may call again."
    )
    return Waited(outcome="TIMED_OUT", detail=detail, item=last_seen)


async def _read(api: CallerApi, ref: str) -> tuple[int, dict[str, Any] | None]:
    """The item and the revision are of one snapshot, so no change falls between them."""
    data = await api.execute(_QUERY, ref=ref)
    if item := found_in(data):
        item["lastWriteId"] = next((each["id"] for each in data["outbox"]), None)
    return int(data["board"]["revision"]), item


async def _until_changed(follower: LogFollower, since: int, id: UUID) -> None:
    while True:
        log_changed = follower.changed
        # All who wait share this read of the log.
        change = await follower.once((None, since), follower.read, log.since, since, None)
        if change.reset or id in change.entries:
            return
        since = change.revision
        await log_changed.wait()


def _require_possible(item: dict[str, Any], goals: list[Goal]) -> None:
    if set(goals).isdisjoint(possible := GOALS[item["kind"]]):
        kind = "an issue" if item["kind"] == "Issue" else "a pull request"
        raise Refused(
            f"{item['key']} is {kind}, which is never {' or '.join(goals)}; wait for one of"
            f" {', '.join(possible)}, or for an item that get_item shows as linked with it"
        )


def _ending(item: dict[str, Any] | None, goals: list[Goal]) -> Waited | None:
    if not item:
        return Waited(outcome="UNREACHABLE", detail="It is no longer mirrored.")
    shown = AwaitedItem.model_validate(item)
    if reached := [goal for goal in dict.fromkeys(goals) if goal in states_of(item)]:
        detail = f"It is {' and '.join(reached)}."
        if "WRITTEN" in reached and shown.writes:
            detail = "Its last write was made, but the earlier ones in `writes` have failed."
        return Waited(outcome="REACHED", detail=detail, reached=reached, item=shown)
    if why := why_unreachable(item, goals):
        return Waited(outcome="UNREACHABLE", detail=why, item=shown)
    return None


WAIT_FOR_ITEM = Tool(
    name="wait_for_item",
    title="Wait for an item to reach a state",
    description="Wait until an issue or a pull request is in one of some states, such as MERGED,"
    " or CHECKS_PASSED and CHECKS_FAILED. Use this instead of polling: it returns as soon as"
    " Laneway sees the change, and at once if the item is there already. Read `outcome`: REACHED;"
    " TIMED_OUT or INTERRUPTED, after which you may call again; or UNREACHABLE, as when the item"
    " was closed unmerged or deleted.",
    arguments=WaitForItem,
    answer=Waited,
    run=wait_for_item,
)
