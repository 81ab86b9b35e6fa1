"""Drops the Markdown and HTML that a model reads and a person's screen does not show.

Anyone can write the text, and markdown-it is slow on hostile input and cannot write Markdown back.
So this is one scan from left to right, in which a search that fails is never repeated. Code stays
as it is; where it is in doubt whether something is code, it is taken for markup.
"""

import html
import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass

from model.tickets import markup_grammar as grammar
from model.tickets.hidden_text import visible_characters

REMOVED = "(hidden markup removed)"


def visible_markdown(markdown: str) -> str:
    return _Scan(visible_characters(markdown)).run()


@dataclass(frozen=True, slots=True)
class _Definition:
    """A link definition is kept only if some link turns out to use it."""

    label: str
    text: str


class _Scan:
    def __init__(self, text: str) -> None:
        self._text = text
        self._kept: list[str | _Definition] = []
        self._block_ends = [found.end() for found in grammar.BLOCK_END.finditer(text)]
        self._backticks: defaultdict[int, list[int]] = defaultdict(list)
        for run in re.finditer("`+", text):
            self._backticks[len(run[0])].append(run.start())
        self._defined = {_label(each) for each in grammar.DEFINED_LABEL.findall(text)}
        self._used: set[str] = set()
        # Each open bracket has its place in the text and in `_kept`, and whether it opens an image.
        self._brackets: list[tuple[int, int, bool]] = []
        self._last_bracket = -1
        # These closing marks are known not to occur again.
        self._absent: set[str] = set()
        # Up to here the text is a block of HTML, where backticks and backslashes protect nothing.
        self._html_until = 0
        # Up to here it is in doubt which backticks pair up.
        self._doubt_until = 0
        self._after_blank = True
        self._in_paragraph = self._in_list = False

    def run(self) -> str:
        text, at = self._text, self._line(0)
        while mark := grammar.MARK.search(text, at):
            self._kept.append(text[at : mark.start()])
            at = self._mark(mark)
        self._kept.append(text[at:])
        return "".join(map(self._shown, self._kept))

    def _shown(self, piece: str | _Definition) -> str:
        if isinstance(piece, str):
            return piece
        used = piece.label in self._used
        # Only a label's first definition counts.
        self._used.discard(piece.label)
        return piece.text if used else ""

    def _keep(self, start: int, end: int) -> int:
        """Keep this text. Like every step of the scan, return the position to go on from."""
        self._kept.append(self._text[start:end])
        return end

    def _mark(self, mark: re.Match[str]) -> int:
        start, end = mark.span()
        match mark[0][0]:
            case "\n":
                return self._line(self._keep(start, end))
            case "\\":
                return self._keep(start, start + 1 if start < self._html_until else end)
            case "`":
                return self._keep(start, self._end_of_span(start, end))
            case "&":
                shows = visible_characters(html.unescape(mark[0]))
                return self._keep(start, end) if shows else end
            case "<":
                return self._html(start)
            case "]":
                return self._close_bracket(start)
        self._brackets.append((end, len(self._kept), mark[0] == "!["))
        self._last_bracket = end
        return self._keep(start, end)

    def _line(self, at: int) -> int:
        text = self._text
        line = grammar.LINE.match(text, at)
        assert line
        prefix, body = line["prefix"], line.end("prefix")
        after_blank, in_paragraph = self._after_blank, self._in_paragraph and not prefix.strip()
        self._after_blank, self._in_paragraph = not line[0].strip(), False
        if self._after_blank:
            self._brackets.clear()
            return at
        if at < self._html_until:
            return self._definition(at, body) or at
        indented = line[0].startswith(("    ", "\t"))
        if indented and after_blank and not self._in_list:
            self._after_blank = True
            return self._keep(at, line.end())
        self._in_list = bool(prefix.strip("> \t")) or (
            self._in_list and (not after_blank or bool(prefix))
        )
        if (fence := grammar.FENCE.match(text, body)) and (
            self._in_list or "    " not in prefix.expandtabs(4)
        ):
            self._keep(at, fence.end("language"))
            return self._keep(line.end(), self._end_of_fence(prefix, fence["fence"], line.end()))
        if not in_paragraph and (end := self._definition(at, body)):
            return end
        if block := grammar.HTML_BLOCK.match(text, body):
            closed = self._before(grammar.PREFORMATTED_END, body) if block["pre"] else body
            self._html_until = self._before(grammar.BLANK_LINE, closed)
        self._in_paragraph = text[body : body + 1].isalpha() and not indented
        return at

    def _definition(self, line: int, at: int) -> int | None:
        if found := grammar.DEFINITION.match(self._text, at):
            shown = found["shown"]
        elif found := grammar.FOOTNOTE.match(self._text, at):
            shown = grammar.MARKUP_IN_NOTE.split(found[0], 1)[0]
        else:
            return None
        self._keep(line, at)
        self._kept.append(_Definition(_label(found["label"]), shown))
        return found.end()

    def _end_of_fence(self, prefix: str, fence: str, at: int) -> int:
        """Find the closing line, or the end of the quotation or list item that holds the fence."""
        depth = prefix.count(">")
        indent = len(prefix.rpartition(">")[2].expandtabs(4)) - bool(depth)
        while line := grammar.CODE_LINE.match(self._text, at):
            quoted, code = line["prefix"].count(">"), line["code"].rstrip()
            inset = len(line["prefix"].rpartition(">")[2].expandtabs(4)) - bool(depth)
            if quoted > depth:
                inset = len(line["prefix"].split(">")[depth].expandtabs(4)) - bool(depth)
            outdented = self._in_list and (code or quoted > depth) and inset < indent
            closes = code.startswith(fence) and not code.strip(fence[0])
            if closes and quoted == depth and inset < indent + 4:
                return line.end()
            if quoted < depth or outdented:
                break
            at = line.end()
        return at

    def _end_of_span(self, start: int, end: int) -> int:
        """Backticks pair up with the next run of their length in the same block."""
        alike = self._backticks[end - start]
        following = bisect_right(alike, start)
        if start < max(self._html_until, self._doubt_until) or following == len(alike):
            return end
        closing, ends = alike[following], self._block_ends
        if bisect_right(ends, start) == bisect_right(ends, closing):
            return closing + end - start
        self._doubt_until = self._before(grammar.BLANK_LINE, start)
        return end

    def _before(self, pattern: re.Pattern[str], at: int) -> int:
        found = pattern.search(self._text, at)
        return found.start() if found else len(self._text)

    def _html(self, start: int) -> int:
        text = self._text
        if opening := grammar.COMMENT.match(text, start):
            closing = grammar.COMMENT_ENDS.get(opening[0], ">")
            if (found := self._find(closing, start + 2)) is not None:
                return found
            # In a block of HTML an unclosed comment hides all the rest; in a sentence it is text.
            return len(text) if start < self._html_until else self._keep(start, start + 1)
        if not (tag := grammar.TAG.match(text, start)):
            return self._keep(start, start + 1)
        name, attributes = tag["name"].lower(), grammar.ATTRIBUTE.findall(tag["attributes"])
        in_sentence = start >= self._html_until
        is_mention = grammar.is_mention(tag[0], attributes)
        is_written_of = is_mention and name in grammar.WRITTEN_OF
        if is_written_of and grammar.SENTENCE_GOES_ON.match(text, tag.end()):
            return self._keep(start, tag.end())
        if not tag["closing"] and grammar.is_hidden(name, attributes):
            if name in grammar.VOID:
                return tag.end()
            if (found := self._end_of_element(name, tag.end())) is not None:
                # The two tags may be a sentence's and a later example's, so the gap is shown.
                if in_sentence and grammar.BLANK_LINE.search(text, start, found):
                    self._kept.append(REMOVED)
                return found
            if not in_sentence and not is_written_of:
                return len(text)
        if in_sentence and is_mention:
            return self._keep(start, tag.end())
        address = "".join(
            f" {key}={value}"
            for key, value in attributes
            if (name, key.lower()) in grammar.ADDRESSES and len(value.split()) == 1
        )
        self._kept.append(f"<{tag['closing']}{tag['name']}{address}{tag['end']}")
        return tag.end()

    def _find(self, closing: str, at: int) -> int | None:
        found = -1 if closing in self._absent else self._text.find(closing, at)
        if found < 0:
            self._absent.add(closing)
            return None
        return found + len(closing)

    def _end_of_element(self, name: str, at: int) -> int | None:
        """Return None if no such element closes from here on. Others of its kind may nest in it."""
        if name in self._absent:
            return None
        depth, any_closed = 1, False
        for tag in grammar.TAG.finditer(self._text, at):
            if tag["name"].lower() == name:
                depth += -1 if tag["closing"] else 1
                any_closed = any_closed or bool(tag["closing"])
                if not depth:
                    return tag.end()
        if any_closed:
            return len(self._text)
        self._absent.add(name)
        return None

    def _close_bracket(self, at: int) -> int:
        text = self._text
        opened, place, image = self._brackets.pop() if self._brackets else (at, -1, False)
        # A label holds no bracket, which also keeps nested ones from being read again and again.
        label = _label(text[opened:at]) if opened == self._last_bracket else ""
        self._last_bracket = -1
        if place >= 0 and (target := grammar.TARGET.match(text, at + 1)):
            tail, end = f"]({target['address']})", target.end()
        elif (named := grammar.REFERENCE.match(text, at + 1)) and _label(named[1]) in self._defined:
            tail, end = f"]{named[0]}", named.end()
            self._used.add(_label(named[1]))
        elif label in self._defined:
            tail, end = "]", at + 1
            self._used.update(() if image else (label,))
        else:
            return self._keep(at, at + 1)
        if image:
            self._kept[place:] = ["![", tail]
        elif place >= 0 and not label and grammar.BLANK.fullmatch(text, opened, at):
            # A link with no text takes up no room on the screen.
            del self._kept[place:]
        else:
            self._kept.append(tail)
        return end


def _label(text: str) -> str:
    return " ".join(text.split()).casefold()
