"""Declares how the tools show an item, beside the GraphQL fragments that read it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field, model_validator

from api.mcp.caller_api import CallerApi
from api.mcp.tool import Answer
from api.mcp.untrusted import Untrusted, UntrustedMessage, marked_line
from api.mcp.wording import reworded
from model.board.card import ArchiveReason
from model.errors import Refused
from model.items.item import CheckState, ReviewState
from model.outbox.entry import WriteBackKind, WriteBackStatus

LONGEST_LIST = 20

BRIEF = """
fragment brief on WorkItem {
  kind: __typename key title
  ... on Issue { issueLane: state }
  ... on PullRequest { pullLane: lane pullState: state }
}"""
SUMMARY = f"""{BRIEF}
fragment summary on WorkItem {{
  ...brief url updatedAt archiveReason assignees {{ name identity }} team {{ key name }}
  ... on PullRequest {{ draft checks review }}
}}"""
WRITES = """
fragment writes on Issue { writes { id kind status state actor retrying error createdAt } }"""

_WHY_ABSENT = "query($ref: String!) { explain(ref: $ref) { text } }"


class Person(Answer):
    name: Untrusted
    identity: Untrusted


class Team(Answer):
    key: Untrusted
    name: Untrusted


class Write(Answer):
    kind: WriteBackKind
    status: WriteBackStatus
    actor: Untrusted
    created_at: datetime
    retrying: bool = False
    error: UntrustedMessage | None = None


class ItemBrief(Answer):
    kind: Literal["Issue", "PullRequest"]
    # A key is made of the name of a scope that an admin has enabled, and a number.
    key: str
    title: Untrusted
    lane: str = Field(description="CLOSED is a pull request that was closed unmerged.")

    @model_validator(mode="before")
    @classmethod
    def _with_lane(cls, item: dict[str, Any]) -> dict[str, Any]:
        return item | {"lane": lane_of(item)}


class ItemSummary(ItemBrief):
    url: Untrusted
    updated_at: datetime
    archive_reason: ArchiveReason | None = None
    assignees: list[Person] = Field([])
    team: Team | None = None
    draft: bool = False
    checks: CheckState | None = None
    review: ReviewState | None = None
    omitted: dict[str, int] = Field({}, description="How many entries each long list has lost.")

    @model_validator(mode="before")
    @classmethod
    def _with_short_lists(cls, item: dict[str, Any]) -> dict[str, Any]:
        """Keep the end of a long list, which holds the newest where it has an order."""
        kept, omitted = {}, {}
        for name, field in cls.model_fields.items():
            values = item.get(alias := str(field.validation_alias))
            if isinstance(values, list) and len(values) > LONGEST_LIST:
                kept[alias], omitted[name] = values[-LONGEST_LIST:], len(values) - LONGEST_LIST
        return item | kept | {"omitted": omitted}


def lane_of(item: dict[str, Any]) -> str:
    lane: str = item.get("issueLane") or item["pullLane"] or item["pullState"]
    return lane


def found_in(data: dict[str, Any]) -> dict[str, Any] | None:
    """Return the item of a query that asks for both `issue` and `pullRequest`."""
    issue, pull = data["issue"], data["pullRequest"]
    if issue and pull:
        urls = marked_line(f"{issue['url']} or {pull['url']}")
        raise Refused(f"that key is ambiguous; give its URL: {urls}")
    item: dict[str, Any] | None = issue or pull
    return item


async def not_mirrored(api: CallerApi, ref: str) -> Refused:
    findings = (await api.execute(_WHY_ABSENT, ref=ref))["explain"]
    why = marked_line(reworded(" ".join(each["text"] for each in findings)))
    return Refused(f"Laneway does not have that item: {why}")
