"""Rewords what the API says of its own arguments, and of buttons that no tool has."""

_IN_TOOLS = {
    "`after`": "`cursor`",
    "a page's `endCursor`": "this tool's last `next_cursor`",
    "the `endCursor` of a page of events in the same `order`": "this tool's last `next_cursor`",
    "Read it again, or run": "A new item comes by itself. For an old one, an admin can run",
}


def reworded(text: str) -> str:
    for in_api, in_tools in _IN_TOOLS.items():
        text = text.replace(in_api, in_tools)
    return text
