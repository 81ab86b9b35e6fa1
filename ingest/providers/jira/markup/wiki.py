"""Parses the blocks of Jira's wiki markup into an Atlassian Document Format tree."""

import re
from collections import deque
from collections.abc import Callable
from itertools import groupby, takewhile

from ingest.providers.jira.markup.spans import text_node
from ingest.providers.jira.markup.wiki_text import running_text
from ingest.transport.json_fields import Json

DEEPEST_LIST = 6

_VERBATIM = ("code", "noformat")
_MACRO = re.compile(
    r"(?<![{\\])\{(code|noformat|quote|panel|info|note|tip|warning)(?::([^{}\n]*))?\}"
)
_PLACE = "\x00"
_AFTER_MACRO = re.compile(f"(?<={_PLACE})")
_HEADING = re.compile(r"h([1-6])\.\s(.*)")
_ITEM = re.compile(r"([*#]+|-)\s(.*)")
_RULE = re.compile(r"-{3,}")
# A bar inside a link, monospace, a macro's options or an image does not end a cell.
_CELL = re.compile(
    r"(?:\[[^\[\]\n]*\]|\{\{[^{}\n]*\}\}|\{[a-z-]+:[^{}\s|=]*=[^{}\n]*\}"
    r"|![^\s!|]+\|[^\s!|][^!|\n]*!|\\.|[^|])++"
)


def parse(markup: str) -> Json:
    """Parse the markup. A macro does not nest in its own kind, so a second closes the first."""
    markup = markup.replace("\r\n", "\n").replace("\r", "\n").replace(_PLACE, "\ufffd")
    document = _Container(_node("doc", []))
    opened, position = {"": document}, 0
    while True:
        macro = _MACRO.search(markup, position)
        innermost = next(reversed(opened.values()))
        innermost.pieces.append(markup[position : macro.start() if macro else None])
        if not macro:
            break
        name, options, position = macro[1], _options(macro[2] or ""), macro.end()
        if name in _VERBATIM:
            closing = f"{{{name}}}"
            end = found if (found := markup.find(closing, position)) >= 0 else len(markup)
            code = [text_node(markup[position:end])]
            innermost.hold(_node("codeBlock", code, language=options.get("language")))
            position = end + len(closing)
        elif name in opened:
            while name in opened:
                opened.popitem()[1].close()
        else:
            opened[name] = _Container(_node("panel", [], title=options.get("title")))
            innermost.hold(opened[name].node)
    for container in opened.values():
        container.close()
    return document.node


class _Container:
    """A container is the document, or a macro with markup in it.

    A macro belongs to the list item or the cell in which it starts, whatever lines and bars it
    holds. So each stands in the text as one character until the text's blocks are known.
    """

    def __init__(self, node: Json) -> None:
        self.node = node
        self.pieces: list[str] = []
        self._macros: deque[Json] = deque()

    def hold(self, macro: Json) -> None:
        self.pieces.append(_PLACE)
        self._macros.append(macro)

    def close(self) -> None:
        for filled, group in groupby(map(str.strip, "".join(self.pieces).split("\n")), bool):
            if filled:
                self.node["content"] += _stanza(list(group), self._running_text)

    def _running_text(self, text: str) -> list[Json]:
        first, *others = text.split(_PLACE)
        nodes = running_text(first)
        for piece in others:
            nodes += [self._macros.popleft(), *running_text(piece)]
        return nodes


def _options(text: str) -> dict[str, str]:
    """Parse options such as `java|title=Main.java`, where one without a name is the language."""
    pairs = (option.rpartition("=") for option in text.split("|"))
    return {name.strip() or "language": value.strip() for name, _, value in pairs}


def _stanza(lines: list[str], inline: Callable[[str], list[Json]]) -> list[Json]:
    """Parse lines with no blank one between them. A plain one continues a paragraph or an item."""
    blocks: list[Json] = []
    lists: list[Json] = []
    running: list[Json] | None = None
    waiting = deque(lines)
    while waiting:
        line = waiting.popleft()
        if _PLACE in line[:-1] and not line.startswith("|"):
            # Outside a table, what follows a macro starts a line.
            line, *rest = filter(None, map(str.strip, _AFTER_MACRO.split(line)))
            waiting.extendleft(reversed(rest))
        if item := _ITEM.fullmatch(line):
            running = inline(item[2])
            _open_lists(blocks, lists, item[1][:DEEPEST_LIST])
            lists[-1]["content"].append(_node("listItem", [_node("paragraph", running)]))
        elif line.startswith("|"):
            if not blocks or blocks[-1]["type"] != "table":
                blocks.append(_node("table", []))
            cells = [_cell(cell, inline) for cell in _CELL.findall(_row(line, waiting))]
            blocks[-1]["content"].append(_node("tableRow", cells))
            running, lists = None, []
        elif block := _one_liner(line, inline):
            blocks.append(block)
            running, lists = None, []
        elif running is not None:
            running += [{"type": "hardBreak"}, *inline(line)]
        else:
            blocks.append(_node("paragraph", running := inline(line)))
    return blocks


def _row(first: str, waiting: deque[str]) -> str:
    """Take the lines up to the row's closing bar, or only plain ones if it never closes."""
    lines = [first]
    for line in takewhile(lambda line: line == "|" or not line.startswith("|"), waiting):
        if lines[-1].endswith("|"):
            break
        lines.append(line)
    if not lines[-1].endswith("|"):
        lines[1:] = takewhile(_is_plain, lines[1:])
    for _ in lines[1:]:
        waiting.popleft()
    return "\n".join(lines)


def _is_plain(line: str) -> bool:
    starts_a_block = any(kind.fullmatch(line) for kind in (_ITEM, _HEADING, _RULE))
    return not (starts_a_block or line.startswith("bq. "))


def _cell(text: str, inline: Callable[[str], list[Json]]) -> Json:
    """Parse a cell. Markdown's is one line, so a list in it keeps its marks as text."""
    first, *others = text.strip("\n").split("\n")
    content = inline(first)
    for line in others:
        content += [{"type": "hardBreak"}, *inline(line)]
    return _node("tableCell", content)


def _one_liner(line: str, inline: Callable[[str], list[Json]]) -> Json | None:
    if heading := _HEADING.fullmatch(line):
        return _node("heading", inline(heading[2]), level=int(heading[1]))
    if line.startswith("bq. "):
        return _node("blockquote", inline(line[4:]))
    return {"type": "rule"} if _RULE.fullmatch(line) else None


def _open_lists(blocks: list[Json], lists: list[Json], markers: str) -> None:
    """Leave `lists` as the chain that `markers` spell, such as `#*`, outermost first."""
    kinds = ["orderedList" if marker == "#" else "bulletList" for marker in markers]
    del lists[len(kinds) :]
    if len(lists) == len(kinds) and lists[-1]["type"] != kinds[-1]:
        lists.pop()
    for kind in kinds[len(lists) :]:
        if lists and not lists[-1]["content"]:
            lists[-1]["content"].append(_node("listItem", []))
        parent = lists[-1]["content"][-1]["content"] if lists else blocks
        lists.append(_node(kind, []))
        parent.append(lists[-1])


def _node(type: str, content: list[Json], **attrs: str | int | None) -> Json:
    return {"type": type, "content": content, "attrs": attrs}
