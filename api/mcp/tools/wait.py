"""Waits until an item reaches a state. The change log wakes it, and only for that item."""

from contextlib import suppress
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from api.mcp.arguments import AnyCase, Arguments, Ref, Several
from api.mcp.caller_api import CallerApi
from api.mcp.item_states import GOALS, Goal, states_of, why_unreachable
from api.mcp.items import SUMMARY, WRITES, ItemSummary, Write, found_in, not_mirrored
from api.mcp.scopes import why_behind
from api.mcp.tool import Answer, Tool
from api.mcp.write_reports import report_of, reports_of_unwritten
from model.errors import Refused

# Clients and proxies commonly give a silent request up after a minute.
LONGEST_SECONDS = 50

_IS_LAST = "That is its last write: a call that was answered with an error queued nothing."
_QUERY = f"""
query($ref: String!) {{
  board {{ revision }}
  outbox(ref: $ref) {{ id jobId kind status actor error createdAt }}
  issue(ref: $ref) {{ id provider host repo forgeState ...summary ...writes }}
  pullRequest(ref: $ref) {{ id provider host repo ...summary }}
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
                await follower.until_changed(revision, lambda change: UUID(id) in change.entries)
                revision, item = await _read(api, id)
                if ended := _ending(item, given.until):
                    return ended
    if api.waits.is_stopping:
        detail = "The server is stopping. Call again in a moment to go on waiting."
        return Waited(outcome="INTERRUPTED", detail=detail, item=AwaitedItem.model_validate(item))
    # Only a write's first failure is in the log, so its latest error has to be read.
    _, item = await _read(api, id)
    return _ending(item, given.until) or await _timed_out(api, item, given.timeout_seconds)


async def _timed_out(api: CallerApi, item: Any, seconds: float) -> Waited:
    sentences = (
        f"Laneway has not seen it get there in {seconds:g} s.",
        *reports_of_unwritten(item),
        *await why_behind(api, item),
        "You may call again.",
    )
    shown = AwaitedItem.model_validate(item)
    return Waited(outcome="TIMED_OUT", detail=" ".join(sentences), item=shown)


async def _read(api: CallerApi, ref: str) -> tuple[int, dict[str, Any] | None]:
    """The item and the revision are of one snapshot, so no change falls between them."""
    data = await api.execute(_QUERY, ref=ref)
    if (item := found_in(data)) and item["kind"] == "Issue":
        # Only the outbox has the writes that were sent, and the error of one that is retried.
        entries = {each["id"]: each for each in data["outbox"] if not each["jobId"]}
        for write in item["writes"]:
            entries[write["id"]] = write | entries.get(write["id"], {})
        item["writes"] = [entries[write["id"]] for write in item["writes"]]
        item["lastWrite"] = next(iter(entries.values()), None)
    return int(data["board"]["revision"]), item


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
        if "WRITTEN" in reached:
            detail += f" {report_of(item['lastWrite'])} {_IS_LAST}"
            if shown.writes:
                detail += " The earlier ones in `writes` have failed."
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
    " was closed unmerged or deleted, or its move failed. `detail` says why.",
    arguments=WaitForItem,
    answer=Waited,
    run=wait_for_item,
)
