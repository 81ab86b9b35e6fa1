"""These are all the tools, in the order in which they are listed."""

from typing import Any

from api.mcp.tool import Tool
from api.mcp.tools.attention import LIST_ATTENTION
from api.mcp.tools.changes import LIST_CHANGES
from api.mcp.tools.explain import EXPLAIN_ITEM
from api.mcp.tools.figures import GET_FIGURES
from api.mcp.tools.get_item import GET_ITEM
from api.mcp.tools.search import SEARCH_ITEMS
from api.mcp.tools.wait import WAIT_FOR_ITEM
from api.mcp.tools.writes import ASSIGN_ISSUE, COMMENT_ON_ISSUE, MOVE_ISSUE

_ALL: tuple[Tool[Any], ...] = (
    GET_ITEM,
    SEARCH_ITEMS,
    LIST_ATTENTION,
    EXPLAIN_ITEM,
    GET_FIGURES,
    LIST_CHANGES,
    WAIT_FOR_ITEM,
    MOVE_ISSUE,
    ASSIGN_ISSUE,
    COMMENT_ON_ISSUE,
)
TOOLS = {tool.name: tool for tool in _ALL}
