import json
import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ingest.providers.jira.markup import to_markdown
from model.items.item import AgentClaim
from model.items.owner_header import strip_owner_header
from tests.support import shared

render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
row = pytest.param


def node(type, *content, **attrs):
    return {"type": type, "content": [text(c) if isinstance(c, str) else c for c in content]} | (
        {"attrs": attrs} if attrs else {}
    )


def text(words, *marks, href=None):
    link = [{"type": "link", "attrs": {"href": href}}] if href else []
    return {"type": "text", "text": words, "marks": [{"type": mark} for mark in marks] + link}


def p(*content):
    return node("paragraph", *content)


def item(*content):
    return node("listItem", *content)


def cell(words, **attrs):
    return node("tableCell", p(words), **attrs)


def table(*rows):
    return node("table", *(node("tableRow", *cells) for cells in rows))


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        row(node("heading", "Plan", level=2), "## Plan", id="heading"),
        row(p("a", node("hardBreak"), "b"), "a  \nb", id="line break"),
        row(p(text("bold ", "strong"), "after"), "**bold** after", id="space leaves the mark"),
        row(p(text("a ", "strong"), text("b", "strong", "em")), "**a *b***", id="shared mark"),
        row(p(text("a`b", "code")), "`` a`b ``", id="backtick in code"),
        row(p("# a *b* <i> snake_case"), r"\# a \*b\* \<i> snake_case", id="text stays text"),
        row(p("1. not a list"), r"1\. not a list", id="number stays text"),
        row(p("see https://x.test/a_b_/c."), "see <https://x.test/a_b_/c>.", id="bare address"),
        row(
            p(text("x", href="https://x.test/a (b)")), "[x](https://x.test/a%20%28b%29)", id="link"
        ),
        row(p("Hi!", text("x", href="https://x.test")), r"Hi\![x](https://x.test)", id="no image"),
        row(p(text("x", href="javascript:alert(1)")), "x", id="script link"),
        row(p(node("inlineCard", url="https://x.test/1")), "<https://x.test/1>", id="inline card"),
        row(node("blockCard", url="https://x.test/1"), "<https://x.test/1>", id="block card"),
        row(p(node("mention", id="1", text="@Dana")), "@Dana", id="mention"),
        row(p(node("emoji", shortName=":ok:", text="👌")), "👌", id="emoji"),
        row(p(node("date", timestamp="1766678400000")), "2025-12-25", id="date"),
        row(node("mediaSingle", node("media", alt="a.png")), "(attachment: a.png)", id="media"),
        row(node("codeBlock", "```\n<a>", language="md"), "````md\n```\n<a>\n````", id="fence"),
        row(node("panel", p("a"), p("b")), "> a\n>\n> b", id="panel"),
        row(node("expand", p("a"), title="More"), "**More**\n\na", id="expand"),
        row(node("brandNew", p("kept")), "kept", id="unknown kind"),
        row(
            node("orderedList", item(p("a"), node("bulletList", item(p("b")))), item(), order=9),
            "9. a\n   - b\n10. ",
            id="nested list",
        ),
        row(
            node("taskList", node("taskItem", "a", state="DONE"), node("taskItem", "b")),
            "- [x] a\n- [ ] b",
            id="tasks",
        ),
        row(
            node(
                "table",
                node("tableRow", node("tableHeader", p("h"))),
                node("tableRow", node("tableCell", p("a|b"), p("c")), node("tableCell", p("d"))),
            ),
            "| h |  |\n| --- | --- |\n| a\\|b c | d |",
            id="ragged table",
        ),
        row(
            table(
                [cell("Region"), cell("Plan"), cell("Seats"), cell("Price")],
                [cell("EU", rowspan=2), cell("Free"), cell("5"), cell("0")],
                [cell("Pro", colspan=2, rowspan=2), cell("9")],
                [cell("US"), cell("12")],
            ),
            "| Region | Plan | Seats | Price |\n| --- | --- | --- | --- |\n"
            "| EU | Free | 5 | 0 |\n|  | Pro |  | 9 |\n| US |  |  | 12 |",
            id="merged cells",
        ),
        row(
            table([cell("h")], [node("tableCell", node("codeBlock", "a|b\n*c*"))]),
            "| h |\n| --- |\n| `a\\|b` `*c*` |",
            id="code in a cell",
        ),
    ],
)
def test_adf(block, expected):
    assert to_markdown(node("doc", block)) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        row("h2. Plan\r\nfirst\r\nsecond", "## Plan\n\nfirst  \nsecond", id="heading and CRLF"),
        row("*a* _b_ -c- +d+ {{e_*}}", "**a** *b* ~~c~~ d `e_*`", id="effects"),
        row("*a _b_ c*", "**a *b* c**", id="nested effects"),
        row("un{*}believ{*}able", "un**believ**able", id="effect inside a word"),
        row(
            "a-b-c snake_case_name 2 * 3 * 4", r"a-b-c snake_case_name 2 \* 3 \* 4", id="no effect"
        ),
        row("run --force --now", "run --force --now", id="flags"),
        row(r"\*not bold\*", r"\*not bold\*", id="escapes"),
        row(r"a \\ b \\host\share", "a  \nb \\\\\\\\host\\\\share", id="break or path"),
        row("[text|https://x.test/a_b]", "[text](https://x.test/a_b)", id="link"),
        row("[https://x.test|https://x.test|smart-link]", "<https://x.test>", id="smart link"),
        row("https://x.test/-/a_b_/c", "<https://x.test/-/a_b_/c>", id="bare address"),
        row("[WIP] [~dana]", r"\[WIP\] @dana", id="brackets and mention"),
        row("!shot.png|thumbnail! Wow! Yes!", "(attachment: shot.png) Wow! Yes!", id="image"),
        row("{color:red}hot{color}", "hot", id="colour"),
        row("# a\n#* b\n#* c\n# d", "1. a\n   - b\n   - c\n2. d", id="mixed lists"),
        row("* a\nmore\n\nafter", "- a  \n  more\n\nafter", id="item of two lines"),
        row("{code:java|title=A}\n*a* {quote}\n{code}", "```java\n*a* {quote}\n```", id="code"),
        row("{noformat}open", "```\nopen\n```", id="unclosed code"),
        row("{quote}a\n* b{quote}c", "> a\n>\n> - b\n\nc", id="quote"),
        row("{panel:title=Note}a{panel}", "> **Note**\n>\n> a", id="panel"),
        row("bq. said\n----", "> said\n\n---", id="quoted line and rule"),
        row(
            "||a||b||\n|[x|https://x.test]| |\n|one\ntwo|three|",
            "| a | b |\n| --- | --- |\n| [x](https://x.test) |  |\n| one two | three |",
            id="table",
        ),
        row(
            "# a\n{code}\nb\n\n# c\n{code}\n# d\n# e",
            "1. a\n\n   ```\n   b\n\n   # c\n   ```\n2. d\n3. e",
            id="code between numbered steps",
        ),
        row("# a {quote}b{quote}\n# c", "1. a\n\n   > b\n2. c", id="a quote in a step"),
        row("{code}a{code}h1. b", "```\na\n```\n\n# b", id="a block straight after a macro"),
        row(
            "||a||b||\n|{code}x|y\n\nz{code}|1|\n|{panel:title=T}p{panel} q|2|",
            "| a | b |\n| --- | --- |\n| `x\\|y` `z` | 1 |\n| **T** p q | 2 |",
            id="macros in cells",
        ),
        row(
            "||a||b||\n|Do:\n* x\n* y|1|\n|2|# z\n|\n|3|4\n* b",
            "| a | b |\n| --- | --- |\n| Do: \\* x \\* y | 1 |\n| 2 | \\# z |\n| 3 | 4 |\n\n- b",
            id="lists in cells",
        ),
        row(
            "||a||b||\n|{status:colour=Green|title=OK}|1|",
            "| a | b |\n| --- | --- |\n| {status:colour=Green\\|title=OK} | 1 |",
            id="a macro's options in a cell",
        ),
        row("<script>x</script>", r"\<script>x\</script>", id="HTML stays text"),
    ],
)
def test_wiki_markup(markup, expected):
    assert to_markdown(markup) == expected


def test_merged_cells_cannot_make_the_output_outgrow_the_input():
    huge = [cell("a", colspan=10**9, rowspan=10**9)] * 200
    document = node("doc", table(huge, *[[cell("b")]] * 200))
    assert len(to_markdown(document)) < 2 * len(json.dumps(document))


def test_a_real_document_keeps_its_text_and_its_shape():
    document = json.loads(shared("samples/jira/adf-document.json").read_text())
    html = render(to_markdown(document))
    for words in re.findall(r'"text": ("(?:[^"\\]|\\.)*")', json.dumps(document)):
        assert json.loads(words).strip() in unescape(html)
    assert (html.count("<table>"), html.count("<ul>"), html.count("<ol>")) == (2, 4, 5)
    assert '<code class="language-go">' in html
    assert 'href="https://antiklabs.atlassian.net/wiki/spaces/ANK/pages/124234/hello-world"' in html


COMMENT = "<!-- compass:owner v1 agent=atlas owner=dana session=s-91 -->"
BYLINE = "🧭 Written by *@atlas* (Compass agent, owned by *@dana*)"


@pytest.mark.parametrize(
    "description",
    [
        row(f"{COMMENT}\n{BYLINE}\n\n----\n\nThe work", id="wiki markup"),
        row(node("doc", p(COMMENT), p(BYLINE), node("rule"), p("The work")), id="ADF"),
    ],
)
def test_an_owner_header_survives_to_be_stripped(description):
    claim = AgentClaim("atlas", "dana", "s-91")
    assert strip_owner_header(to_markdown(description)) == ("The work", claim)


@given(st.text("ab1 *_`~[]()<>&#!-+=|:.\\;", max_size=30))
@settings(max_examples=400)
def test_any_text_reads_back_as_itself(words):
    html = render(to_markdown(node("doc", p(words))))
    inside = html.removeprefix("<p>").removesuffix("</p>\n")
    assert "<" not in inside
    assert unescape(inside) == words.strip()


KINDS = [
    *("doc", "paragraph", "heading", "text", "codeBlock", "blockquote", "panel", "rule", "new"),
    *("bulletList", "orderedList", "listItem", "taskList", "taskItem", "table", "tableRow"),
    *("tableCell", "hardBreak", "mention", "date", "media", "inlineCard"),
]
ODD = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just([1])
ATTRS = st.dictionaries(
    st.sampled_from(["level", "order", "url", "href", "text", "timestamp", "title", "language"]),
    ODD,
)
MARK = st.fixed_dictionaries(
    {"type": st.sampled_from(["link", "strong", "em", "code"]), "attrs": ATTRS}
)
TREES = st.recursive(
    ODD,
    lambda inner: st.fixed_dictionaries(
        {"type": st.sampled_from(KINDS) | ODD},
        optional={
            "content": st.lists(inner, max_size=4) | ODD,
            "attrs": ATTRS | ODD,
            "text": ODD,
            "marks": st.lists(MARK, max_size=2) | ODD,
        },
    ),
    max_leaves=15,
)
PIECES = [
    *("*", "_", "-", "+", "??", "{*}", "{{", "}}", "[", "]", "|", "||", "!", "\\", "`", " ", "\n"),
    *("\r", "a", "a.png", "h1. ", "bq. ", "* ", "#* ", "{code}", "{quote}", "{panel:", "{color:"),
    *("}", "~", "http://x", "&", "1"),
]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(TREES)
def test_no_tree_fails(tree):
    assert len(to_markdown(tree)) <= 10 * len(json.dumps(tree))


@given(MARKUP)
@settings(max_examples=500)
def test_no_markup_fails_or_loses_a_word(markup):
    assert "word" in to_markdown(f"{markup}\n\n}}\nword")


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join))
@settings(max_examples=15)
def test_the_output_of_repeated_markup_grows_in_step(unit):
    markup = unit * (10_000 // len(unit))
    assert len(to_markdown(markup)) < 20 * len(markup)


# A pattern that looked for the closing from every opening would outlast the time-out.
@pytest.mark.parametrize("unit", ["[ab", "{{ab", "!a.b", "!a|a", "{panel:", "{color:", "http://."])
def test_a_megabyte_of_unclosed_markup_is_kept_as_text(unit):
    count = 1_000_000 // len(unit)
    assert to_markdown(unit * count).replace("\\", "").count(unit) >= count - 1


@pytest.mark.parametrize("unit", ["=", "{a:b="])
def test_a_megabyte_in_a_row_that_never_closes_is_read_to_its_end(unit):
    assert "end" in to_markdown("|{a:" + unit * (1_000_000 // len(unit)) + " end")


@pytest.mark.parametrize("kind", ["blockquote", "bulletList", "table", "paragraph", "new"])
def test_no_depth_fails_or_loses_the_text(kind):
    tree = text("deep")
    for _ in range(20_000):
        tree = node(kind, tree)
    assert "deep" in (written := to_markdown(tree))
    assert len(written) < 100


def test_a_deep_list_is_cut_to_a_depth_that_markdown_reads():
    html = render(to_markdown("\n".join(f"{'*' * depth} item" for depth in range(1, 300))))
    assert html.count("item") == 299
