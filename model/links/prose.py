"""Keeps the part of a Markdown body that its author means: no code, quotations or comments.

markdown-it parses an ordinary megabyte in under a second, but takes some 15 seconds on one of
brackets or of list items. Anyone can open such a pull request, so this is one scan of the lines
and one of the backticks. The tests hold it against markdown-it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

# This stands in for what is left out, so that the words on either side do not join up.
GAP = " \x00 "

_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]"
_FENCE = re.compile(rf"[ \t]*(?:{_BULLET}[ \t]*)?(`{{3,}}(?=[^`]*$)|~{{3,}})")
_LIST_ITEM = re.compile(rf"[ \t]*{_BULLET}")
_QUOTE = re.compile(rf"[ \t]*(?:{_BULLET}[ \t]*)?>")
# No paragraph runs into or out of a heading, a rule or a comment.
_ALONE = re.compile(r"#{1,6}(?:[ \t]|$)|[-*_]{3,}$|<!--")
_MARK = re.compile(r"\\[\\`]|`+|<!--|<(blockquote|q|code|pre|details)(?=[\s>])|\n\n", re.IGNORECASE)


def prose(body: str, *, own_details: bool = True) -> str:
    """Without `own_details`, what is folded away in `<details>` is someone else's text too."""
    return "".join(_outside_spans("\n".join(_outside_blocks(body)), own_details))


def _outside_blocks(body: str) -> Iterator[str]:
    fence = ""
    quoted = in_comment = in_list = in_paragraph = False
    kept = True
    for line in body.splitlines():
        bare = line.strip()
        indented = line.startswith(("    ", "\t"))
        item, alone = bool(_LIST_ITEM.match(line)), not indented and bool(_ALONE.match(bare))
        was_kept, kept = kept, False
        if in_comment:
            # The comment is kept whole, so that the second scan can find its end.
            kept, in_comment = True, "-->" not in line
        elif fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif not bare:
            kept, quoted, in_paragraph = True, False, False
        elif not indented or in_paragraph or in_list:
            runs_on = in_paragraph and not item and not alone
            if opening := _FENCE.match(line):
                fence, quoted, runs_on = opening[1], False, False
            elif _QUOTE.match(line):
                quoted, runs_on = True, False
            else:
                quoted = quoted and runs_on
                kept, in_comment = not quoted, alone and line.rfind("<!--") > line.rfind("-->")
            in_list = item or (in_list and (runs_on or line[0].isspace()))
            in_paragraph = not fence and not alone
        if kept:
            yield line if bare else ""
        elif was_kept:
            yield f"\n{GAP}\n"


def _outside_spans(text: str, own_details: bool) -> Iterator[str]:
    marks = list(_MARK.finditer(text))
    # Backticks pair up with the next run of their length in the same paragraph.
    runs: defaultdict[tuple[int, str], deque[re.Match[str]]] = defaultdict(deque)
    paragraphs, paragraph = [], 0
    for mark in marks:
        paragraph += mark[0] == "\n\n"
        paragraphs.append(paragraph)
        runs[paragraph, mark[0]].append(mark)
    position = 0
    for mark, paragraph in zip(marks, paragraphs, strict=True):
        alike = runs[paragraph, mark[0]]
        alike.popleft()
        tag = (mark[1] or "").lower()
        if mark.start() < position or mark[0][0] in "\n\\" or (own_details and tag == "details"):
            continue
        if mark[0].startswith("`"):
            if not alike:
                continue
            end = alike[0].end()
        elif tag:
            end = _end_of_element(text, tag, mark.end())
        else:
            end = closing + 3 if (closing := text.find("-->", mark.end())) >= 0 else len(text)
        yield text[position : mark.start()] + GAP
        position = end
    yield text[position:]


def _end_of_element(text: str, tag: str, start: int) -> int:
    """Return where the element that is open at `start` closes. Others like it may nest in it."""
    depth = 1
    for found in re.compile(rf"<{tag}(?=[\s>])|(</{tag}\s*>)", re.IGNORECASE).finditer(text, start):
        depth += -1 if found[1] else 1
        if not depth:
            return found.end()
    return len(text)
