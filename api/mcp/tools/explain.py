"""Says why an item is where it is."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from api.mcp.arguments import Arguments, Ref
from api.mcp.caller_api import CallerApi
from api.mcp.items import LONGEST_LIST
from api.mcp.tool import Answer, Tool
from api.mcp.untrusted import UntrustedMessage
from api.mcp.wording import reworded
from model.errors import Refused

_QUERY = "query($ref: String!) { findings: explain(ref: $ref) { topic text } }"
_BLOCKERS = """
query($ref: String!) {
  issue(ref: $ref) { blockedBy { key state } links { relation targetRef target { id } } }
}"""


class ExplainItem(Arguments):
    ref: Ref


class Finding(Answer):
    topic: str
    # The sentence is Laneway's, but it quotes labels, statuses and teams' names.
    text: UntrustedMessage


class Explanation(Answer):
    findings: list[Finding]


async def explain_item(api: CallerApi, given: ExplainItem) -> Explanation:
    found = (await api.execute(_QUERY, ref=given.ref))["findings"]
    findings = [Finding(topic=each["topic"], text=reworded(each["text"])) for each in found]
    # An ambiguous key is refused here, and the findings already say that it is ambiguous.
    with suppress(Refused):
        if issue := (await api.execute(_BLOCKERS, ref=given.ref))["issue"]:
            findings += [Finding(topic="blockers", text=text) for text in _blockers_of(issue)]
    return Explanation(findings=findings)


def _blockers_of(issue: dict[str, Any]) -> Iterator[str]:
    if mirrored := [f"{each['key']} ({each['state']})" for each in issue["blockedBy"]]:
        yield f"Open issues block it: {_listed(mirrored)}."
    links = (link for link in issue["links"] if link["relation"] == "BLOCKED_BY")
    if others := [link["targetRef"] for link in links if not link["target"]]:
        yield f"It has blockers that are not mirrored, and may be open: {_listed(others)}."


def _listed(names: list[str]) -> str:
    more = len(names) - LONGEST_LIST
    return ", ".join(names[:LONGEST_LIST]) + (f" and {more} more" if more > 0 else "")


EXPLAIN_ITEM = Tool(
    name="explain_item",
    title="Explain where an item is",
    description="Say why an item is in its lane, what blocks it, why it has its team, why an agent"
    " has or has not taken it, and when it was last read. For an item that is missing from the"
    " board, say why.",
    arguments=ExplainItem,
    answer=Explanation,
    run=explain_item,
)
