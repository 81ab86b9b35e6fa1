"""Rewrites a comment so that it reads the same, but runs no quick action and pings no group.

GitLab takes a line that starts with a slash for a command, unless its Markdown parser finds that
line in code, a quotation or HTML. No such line is left at all, so that nothing rests on our parser
agreeing with GitLab's. Ours only chooses the change that does not show.
"""

import re
from collections.abc import Collection, Iterator
from itertools import count
from uuid import uuid4

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKDOWN = MarkdownIt("commonmark", {"linkify": True}).enable(["table", "linkify"])
assert _MARKDOWN.linkify
# GitLab does not take a bare domain for a link, so a mention after one would work.
_MARKDOWN.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
_COMMAND = re.compile(r"/\w")
# GitLab looks for mentions in the rendered text, where an entity has become the sign.
_AT_SIGN = re.compile(
    r"(?:(?<![a-z0-9])@|&commat;|&#0*64(?:;|(?![0-9;]))|&#x0*40(?:;|(?![0-9a-f;])))(?=\S)",
    re.IGNORECASE | re.ASCII,
)
# No markup can turn a mention that stands apart like this into another name.
_PLAIN_MENTION = re.compile(
    r"(?<![^\s(])@([A-Za-z0-9](?:[\w.-]{0,253}[A-Za-z0-9])?)(?=[.,:;!?)]{0,3}(?:\s|\Z))", re.ASCII
)
WORD_JOINER = "\u2060"


def mentioned(text: str) -> list[str]:
    """Return the names, in lower case, that may stay mentions if they turn out to be people's."""
    names = (name.lower() for name in _PLAIN_MENTION.findall(text))
    return [name for name in dict.fromkeys(names) if name != "all"]


def as_plain_text(text: str, usernames: Collection[str] = ()) -> str:
    """Leave only the mentions of these `usernames` working."""
    # GitLab deletes carriage returns before it looks for commands, and refuses a NUL.
    text = re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd")
    return _without_commands(_without_mentions(text, usernames))


def as_plain_line(text: str) -> str:
    """Break every mention in a title, which GitLab does not read as Markdown."""
    line = " ".join(text.replace("\0", "\ufffd").split())
    return _AT_SIGN.sub(lambda sign: sign[0] + WORD_JOINER, line)


def _without_commands(text: str) -> str:
    """Indent such lines by a space, which Markdown drops."""
    lines = text.split("\n")
    if not any(map(_COMMAND.match, lines)):
        return text
    for token in _MARKDOWN.parse(text):
        start, end = token.map or (0, 0)
        if token.type == "html_block":
            lines[start:end] = [
                f"&#47;{line[1:]}" if _COMMAND.match(line) else line for line in lines[start:end]
            ]
        elif token.type == "fence" and lines[start].startswith(token.markup):
            # Code loses as much indentation as its opening fence has, so all of it moves together.
            end = start + 1 + len(token.content.removesuffix("\n").split("\n"))
            if any(map(_COMMAND.match, lines[start:end])):
                lines[start:end] = [line and f" {line}" for line in lines[start:end]]
    return "\n".join(f" {line}" if _COMMAND.match(line) else line for line in lines)


def _without_mentions(text: str, usernames: Collection[str]) -> str:
    """Put an invisible character after the sign, except in code and URLs, which people copy."""
    if not _AT_SIGN.search(text):
        return text
    # The parser gives no positions within a line, so a copy is parsed with each sign numbered.
    tag, numbers = uuid4().hex, count()
    numbered = _AT_SIGN.sub(lambda sign: f"{sign[0]}{tag}{next(numbers)}x", text)
    verbatim = set(re.findall(rf"{tag}(\d+)x", " ".join(_verbatim(_MARKDOWN.parse(numbered)))))
    people = {it.start() for it in _PLAIN_MENTION.finditer(text) if it[1].lower() in usernames}
    numbers = count()

    def broken(sign: re.Match[str]) -> str:
        is_kept = str(next(numbers)) in verbatim or sign.start() in people
        return sign[0] if is_kept else sign[0] + WORD_JOINER

    return _AT_SIGN.sub(broken, text)


def _verbatim(tokens: list[Token]) -> Iterator[str]:
    for token in tokens:
        address = str(token.attrGet("href") or token.attrGet("src") or "")
        if token.type in ("fence", "code_block", "code_inline"):
            yield f"{token.info} {token.content}"
        elif address.startswith(("https://", "http://")):
            yield address
        yield from _verbatim(token.children or [])
