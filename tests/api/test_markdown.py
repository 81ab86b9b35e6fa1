import re
from functools import partial
from html import escape
from urllib.parse import urljoin

import pytest

from api.markdown import render
from ingest.providers import PLUGINS
from model.items.keys import Provider

AT_GITHUB = partial(PLUGINS[Provider.GITHUB].resolve_link, "https://github.com/acme/api/issues/7")


def html(body):
    return (
        render(body, {"RIG", "acme/api"}, AT_GITHUB)
        .replace(' rel="noopener noreferrer"', "")
        .strip()
    )


def reference(path, text):
    return f'<a href="{path}" class="reference">{text}</a>'


CASES = {
    "an image": ("See ![pic](https://a.test/p)", 'See <a href="https://a.test/p">pic</a>'),
    "an image with no name": ("![](https://a.test/p)", '<a href="https://a.test/p">image</a>'),
    "a badge": ("[![CI](https://a.test/p)](https://b.test)", '<a href="https://b.test">CI</a>'),
    "an image that is no web address": ("![x](data:image/png;base64,AA)", "<a>x</a>"),
    "markup in an image's name": ("![`<b>`](/p)", '<a href="https://github.com/p">&lt;b&gt;</a>'),
    "keys of both kinds": (
        "RIG-1 (Acme/API#3).",
        f"{reference('/issue/RIG-1', 'RIG-1')}"
        f" ({reference('/issue/acme%2Fapi%233', 'Acme/API#3')}).",
    ),
    "a merge request": ("acme/api!3", reference("/pull/acme%2Fapi%213", "acme/api!3")),
    "no scope's key": ("x/acme/api#3 acme/web#3 acme/api#3a",) * 2,
    "a key in code": ("`acme/api#3`", "<code>acme/api#3</code>"),
    "a box outside a list": ("[x] done",) * 2,
    "a footnote": ("Slow[^1]\n\n[^1]: sometimes", "Slow[^1]</p>\n<p>[^1]: sometimes"),
    "an image with a size, as GitLab writes it": (
        "![pic](https://a.test/p){width=900 height=50%} {width=1}",
        '<a href="https://a.test/p">pic</a> {width=1}',
    ),
}


@pytest.mark.parametrize(("body", "expected"), CASES.values(), ids=CASES)
def test_a_paragraph(body, expected):
    assert html(body) == f"<p>{expected}</p>"


def test_a_task_list_has_boxes():
    assert html("- [ ] open\r\n- [X] **done**\r\n- \\[x] text\r\n-").splitlines()[1:-1] == [
        '<li class="task">☐ open</li>',
        '<li class="task">☑ <strong>done</strong></li>',
        "<li>[x] text</li>",
        "<li></li>",
    ]


def test_keys_beside_japanese_are_references():
    html = render("RIG-1の件とacme/web#7の件", {"RIG", "acme/web"}, AT_GITHUB)
    assert html.count('class="reference"') == 2


RAW = {
    "a screenshot as GitHub writes it": (
        'See <img width="500" alt="The &quot;bug&quot;" src="https://a.test/p?a=1&amp;b=2" />',
        'See <a href="https://a.test/p?a=1&amp;b=2">The "bug"</a>',
    ),
    "one with no name": ("x <IMG SRC=https://a.test/p>", 'x <a href="https://a.test/p">image</a>'),
    "one inside a link": (
        'x <a href="https://b.test"><img src="https://a.test/p" alt="CI"></a>',
        'x <a href="https://b.test">CI</a>',
    ),
    "a video": (
        'x <video src="https://a.test/v"></video>',
        'x <a href="https://a.test/v">video</a>',
    ),
    "a video with a source": (
        'x <video controls><source src="https://a.test/v"></video>',
        'x <a href="https://a.test/v">video</a>',
    ),
    "a tag in two cases": (
        'x <A HREF="https://b.test">y</a> z',
        'x <a href="https://b.test">y</a> z',
    ),
    "an emoji": ('x <g-emoji alias="tada">🎉</g-emoji>', "x 🎉"),
    "an anchor": ('x <a name="top"/> RIG-1', f"x  {reference('/issue/RIG-1', 'RIG-1')}"),
    "an image that runs code": ('x <img src="javascript:alert(1)" onerror=y>', "x <a>image</a>"),
    "a generic type": ("List<String>", "List&lt;String&gt;"),
    "one named like a tag": ("Box<B> or Array<object>", "Box&lt;B&gt; or Array&lt;object&gt;"),
    "a placeholder": ("Run <your name> now", "Run &lt;your name&gt; now"),
    "pasted XML": ("Set <port>80</port>", "Set &lt;port&gt;80&lt;/port&gt;"),
    "real tags": ("H<sub>2</sub>O<br><kbd>K</kbd>", "H<sub>2</sub>O<br><kbd>K</kbd>"),
    "a comment": ("a <!-- <b> -->b", "a b"),
    "a script": ("a <script>alert(1)</script>b", "a &lt;script&gt;alert(1)&lt;/script&gt;b"),
    "a picture": (
        'x <picture><source srcset="/d" media="dark"><img src="https://a.test/p"></picture>',
        'x <a href="https://a.test/p">image</a>',
    ),
    "a block in two cases": ('x <SPAN class="y">z</span>', "x <span>z</span>"),
    "a link that claims to be a key": (
        'x <a class="reference" href="/issue/RIG-1">RIG-2</a>',
        'x <a href="https://github.com/issue/RIG-1">RIG-2</a>',
    ),
    "a link that is no address": (
        'x <a href="//[">y</a>',
        'x <a href="https://github.com/acme/api/issues/7">y</a>',
    ),
}


@pytest.mark.parametrize(("body", "expected"), RAW.values(), ids=RAW)
def test_html_and_what_looks_like_it(body, expected):
    assert html(body) == f"<p>{expected}</p>"


@pytest.mark.parametrize(
    "text",
    [
        *("Vec<Input>", "List<Source>", "List<P>", "Vec<Area>", "Box<A>", "Foo<Summary>"),
        *("Optional<Style>", "run <script name>", "cat <input file>", "drop <table name>"),
        *("a <script> is late", 'a <script src="x"> is late', "the <div> lacks its </span>"),
        *("if a<b and c>d", "if a<b and c=1 or d>e", "give <source> and <input>"),
        *("The <Button onClick={save}> fails", "a <Button size={2}>Save</Button>"),
        *("a <Table data={rows} />", 'in <input type="text" name="q">', 'an <img alt="only">'),
        *('a <a href="#"> and <div class="modal">', 'a <style media="all">p{a:b}</style>'),
    ],
)
def test_text_that_looks_like_a_tag_stays_beside_real_tags_of_that_name(text):
    real = "<details><summary><b>S</b></summary><div><a href='/x'>x</a></div></details>"
    shown = html(f"{text} end\n\n```\n</script></style></table>\n```\n\n{real}")
    assert shown.startswith(f"<p>{escape(text, quote=False)} end</p>")
    assert "<summary><b>S</b></summary>" in shown


@pytest.mark.parametrize("opening", ["<script>", "<STYLE>", "<textarea>", "<?php", "<!--"])
def test_a_line_that_starts_with_a_tag_as_text_leaves_the_rest_formatted(opening):
    shown = html(f"{opening} is not escaped\n\n# Steps\n\n```\n</script></style>\n```")
    assert shown.startswith(f"<p>{escape(opening)} is not escaped</p>\n<h1>Steps</h1>\n<pre>")


def test_a_comment_of_several_paragraphs_is_hidden():
    assert html("Before\n<!-- a\n\n# b\n-->\nafter") == "<p>Before</p>\n\n<p>after</p>"


@pytest.mark.parametrize("tag", ["<details>", "<details open>", "<div>", "<center>"])
def test_a_block_that_is_left_open_holds_the_rest(tag):
    name = re.match(r"<(\w+)", tag)[1]
    assert html(f"{tag}\n\nrest") == f"<{name}>\n<p>rest</p>\n</{name}>"


def test_a_cell_keeps_its_span():
    shown = html('<table><tr><td colspan="2" onclick="x">a<th rowspan=3>b</table>')
    assert '<td colspan="2">a</td><th rowspan="3">b</th>' in shown


def test_an_image_or_a_type_on_a_line_of_its_own():
    assert html('<img src="https://a.test/p">') == '<a href="https://a.test/p">image</a>'
    assert html("<String>\nnext") == "&lt;String&gt;\nnext"
    assert html("<Table data={rows} />") == "&lt;Table data={rows} /&gt;"


GITLAB, GITEA = "https://git.test/lab/acme/api", "https://git.test/tea/acme/api"


@pytest.mark.parametrize(
    ("provider", "item", "href", "expected"),
    [
        ("GITLAB", f"{GITLAB}/-/issues/7", "/uploads/1f/a.png", f"{GITLAB}/uploads/1f/a.png"),
        ("GITLAB", f"{GITLAB}/-/merge_requests/7", "doc/a.md", f"{GITLAB}/-/blob/HEAD/doc/a.md"),
        ("GITLAB", f"{GITLAB}/-/work_items/7", "#note_3", f"{GITLAB}/-/work_items/7#note_3"),
        ("GITLAB", f"{GITLAB}/-/issues/7", "/lab/help", "https://git.test/lab/help"),
        ("GITEA", f"{GITEA}/issues/7", "/attachments/1f", f"{GITEA}/attachments/1f"),
        ("GITEA", f"{GITEA}/pulls/7", "src/branch/main", f"{GITEA}/src/branch/main"),
        ("GITHUB", "https://g.test/a/b/pull/7", "../blob/main/x", "https://g.test/a/b/blob/main/x"),
        ("JIRA", "https://j.test/browse/RIG-7", "/secure/a", "https://j.test/secure/a"),
        ("LINEAR", "https://l.test/a/issue/RIG-7", "//b.test/c", "https://b.test/c"),
    ],
)
def test_a_relative_link_leads_to_the_provider(provider, item, href, expected):
    resolve = partial(PLUGINS[Provider(provider)].resolve_link, item)
    shown = render(
        f'[a]({href}) ![b]({href}) <a href="{href}">c</a> <img src="{href}">', (), resolve
    )
    assert re.findall('href="(.*?)"', shown) == [expected] * 4


LONG_URL = "https://a.test/" + "x" * 30_000
AMPLIFIERS = {
    "a definition that is used often": f"[a]: {LONG_URL}\n\n" + "[a] " * 8000,
    "an image's": f"[a]: {LONG_URL}\n\n" + "![a] " * 7000,
    "wide tables with short rows": ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "x\n" * 260 + "\n") * 6,
    "a link that is left open": f'<p><a href="{LONG_URL}">' + "<p>x" * 4000,
    "formatting that is left open": "<p>" + "<b><i><u><s>" * 3 + "\n\n" + "x\n\n" * 9000,
    "tags in tags": "<div>" * 9000,
    "links that each grow by the item's address": "[a]()" * 4000,
}


@pytest.mark.parametrize("body", AMPLIFIERS.values(), ids=AMPLIFIERS)
def test_a_body_that_would_grow_out_of_step_is_plain_text(body):
    resolve = partial(urljoin, "https://a.test/" + "long/" * 40)
    assert render(body, (), resolve) == f"<pre>{escape(body)}</pre>\n"


def test_long_tables_lists_and_release_notes_keep_their_form():
    table = "| a | b |\n|---|---|\n" + "| 1 | two |\n" * 500
    tasks = "- [ ] RIG-1\n" * 500
    notes = f'<li><a href="https://a.test/{"c" * 100}"><code>1f2e</code></a> Fix</li>\n' * 300
    shown = html(f"{table}\n{tasks}\n<details><ul>\n{notes}</ul></details>")
    assert [shown.count(each) for each in ("<td>", "☐", "<code>")] == [1000, 500, 300]
