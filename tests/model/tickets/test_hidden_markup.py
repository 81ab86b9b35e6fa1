import random

import nh3
import pytest
from markdown_it import MarkdownIt

from model.tickets.hidden_markup import visible_markdown
from model.tickets.hidden_text import one_line


def in_tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


DROPPED = {
    "a<!-- psst -->b": "ab",
    "a\n<!--\n```\npsst\n```\n\n-->\nb": "a\n\nb",
    "a\n\n<!-- psst\n\nand on": "a\n\n",
    "a<?psst?><!PSST x><![CDATA[psst]]>b": "ab",
    "`a\n\n<!-- psst -->`": "`a\n\n`",
    "# `a\nb <!-- psst -->`": "# `a\nb `",
    "\\`<!-- psst -->`": "\\``",
    "<div>\n`<!-- psst -->`\n</div>": "<div>\n``\n</div>",
    "<pre>\n\n    <!-- psst -->": "<pre>\n\n    ",
    "`a\n<b`<!-- psst -->`": "`a\n<b``",
    "- ```\n> <!-- psst -->": "- ```\n> ",
    "> ```\n<!-- psst -->": "> ```\n",
    "- ```\n<!-- psst -->": "- ```\n",
    "- a\n\n    <!-- psst -->": "- a\n\n    ",
    "```sh psst\nls\n```": "```sh\nls\n```",
    "![psst [more]](a.png 'psst')": "![](a.png)",
    '[a](b((c)) "psst \\" psst")': "[a](b((c)))",
    "[![psst](a.png)](b (psst))": "[![](a.png)](b)",
    "a[ ](psst)b": "ab",
    '![psst][1] [b]\n\n[1]: a.png "psst"\n[B]: b\n[b]: psst': "![][1] [b]\n\n[1]: a.png\n[B]: b\n",
    "[//]: # (psst)\n> [psst]:\n> <x>\n> 'psst'\na": "\n> \na",
    "a[^1]\n\n[^1]: b <!-- psst -->\n[^2]: psst psst": "a[^1]\n\n[^1]: b \n",
    '<a title="psst>" href="b" psst>c</a> <img alt=psst src=d />': '<a href="b">c</a> <img src=d/>',
    "a<p hidden><p>psst</p>psst</P>b": "ab",
    'a<span style="font-size: 0">psst</span><script>psst</script>b': "ab",
    "a\n\n<div hidden>psst\n\npsst": "a\n\n",
    "<script> a <!-- psst -->\n<style>\npsst</style>": "<script> a \n",
    "a <template> psst</template><b hidden> psst</b>": "a ",
    "a <b hidden>\n\npsst</b>.": "a (hidden markup removed).",
    "a\u200b\u202e\u2066\xad\ufeff\x1b\u3164&#x202E;&zwnj;b": "ab",
    "<!\u200b-- psst -->": "",
    f"`a{in_tags('psst')}`": "`a`",
    f"🏴{in_tags('psst')}\U000e007f": "🏴",
    "😀\ufe00\U000e0101\U000e0102 a\u200db\u200c\ufe0f": "😀 ab",
}


@pytest.mark.parametrize("text", DROPPED, ids=ascii)
def test_what_no_screen_shows_is_dropped(text):
    assert visible_markdown(text) == DROPPED[text]


WHOLE = [
    "Use `<!-- a -->`, ``![b](c `d`)`` and\n`<p\nhidden>`.",
    "```html\n<!-- a -->\n\n[b]: c\n~~~\n```\nd",
    "1. a\n\n   ~~~\n   <!-- b -->\n\n   <p hidden>\n   ~~~",
    "> ```\n> <!-- a -->\n> ```",
    "a\n\n    <!-- b -->\n    ![c](d)",
    "\\<!-- a --> and an unclosed <!-- b",
    "Vec<T>, a < b > c, <https://example.com>, <a@example.com>, the <script> tag &amp; more",
    "- [ ] a[0] = b[i](c), [d](e_(f))",
    "Log\n[INFO]: started",
    'Remove the <script src="old.js"> tag.\n\nThe <style scoped> block and <div hidden> stay.',
    'Problems:\n\n- <script src="a.js"> loads twice\n- <style>\n\nPlease fix both.',
    "<script> is the tag I meant, and remember the closing </script> tag.",
    "Move the <style>, as in:\n\n```html\n<style>a {}</style>\n```\n\nThanks.",
    'Set <input type="text" maxlength="10"> if a<b and c>d, for Promise<Result extends Base>.',
    '<details><summary>a</summary>b</details> <a href="c">d</a>',
    "👩🏽\u200d💻 ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d⚧\ufe0f 1\ufe0f\u20e3 🇯🇵 🙂\u200d↔\ufe0f",
    f"🏴{in_tags('gbsct')}\U000e007f",
    "\u0645\u06cc\u200c\u0631\u0648\u0645 क्\u200dष 葛\U000e0100城 שלום e\u0301\tz",
]


@pytest.mark.parametrize("text", WHOLE, ids=ascii)
def test_what_a_person_sees_stays_whole(text):
    assert visible_markdown(text) == text


def test_a_title_is_no_markdown_and_one_line():
    assert one_line(" Parse <!-- a -->\u202e\u2028# b") == "Parse <!-- a --> # b"


def test_nothing_stays_that_markdown_it_hides():
    parts = [
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "a",
        "`",
        "```",
        "> ",
        "- ",
        "# ",
        "\\",
        "<div>",
        "[",
        "]",
    ]
    hiding = ["<!-- psst -->", "![psst](b)", '[c](d "psst")', "<i title=psst>", "\n\n[psst]: e\n\n"]
    markdown, chance = MarkdownIt(), random.Random(1)
    for _ in range(1500):
        around = ["".join(chance.choices(parts, k=chance.randrange(7))) for _ in "ab"]
        text = chance.choice(hiding).join(around)
        if "psst" not in nh3.clean(markdown.render(text), tags=set()):
            assert "psst" not in visible_markdown(text), text


@pytest.mark.parametrize(
    "unit",
    [
        *(
            "[",
            "![a",
            "](",
            '[](a "',
            "[a]: ",
            "[^a]\n",
            "a<!--",
            "a<?",
            "a<script>",
            "<a b='",
            "<a b ",
        ),
        *("` ``", "- ", "> ```\n", "\n", " ", "|", "&a", "\u200d😀", "[a]:\n", "<p>\n", "\n-"),
    ],
    ids=ascii,
)
def test_hostile_text_is_scanned_once(unit):
    """A pattern that is tried anew from each unit to the end would take minutes."""
    assert len(visible_markdown(unit * 50_000)) <= len(unit) * 50_000
