"""Says why an item is where it is."""

from api.mcp.arguments import Arguments, Ref
from api.mcp.caller_api import CallerApi
from api.mcp.tool import Answer, Tool
from api.mcp.untrusted import UntrustedMessage

_QUERY = "query($ref: String!) { findings: explain(ref: $ref) { topic text } }"


class ExplainItem(Arguments):
    ref: Ref


class Finding(Answer):
    topic: str
    # The sentence is Laneway's, but it quotes labels, statuses and teams' names.
    text: UntrustedMessage


class Explanation(Answer):
    findings: list[Finding]


async def explain_item(api: CallerApi, given: ExplainItem) -> Explanation:
    return Explanation.model_validate(await api.execute(_QUERY, ref=given.ref))


EXPLAIN_ITEM = Tool(
    name="explain_item",
    title="Explain where an item is",
    description="Say why an item is in its lane, why it has its team, why an agent has or has not"
    " taken it, and when it was last read. For an item that is missing from the board, say why.",
    arguments=ExplainItem,
    answer=Explanation,
    run=explain_item,
)
