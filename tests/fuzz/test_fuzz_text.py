"""The parsers of what people write."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.providers.jira.markup import to_markdown
from laneway.wiring import item_urls
from model.items.item import AgentClaim
from model.items.keys import Key, Reference
from model.items.owner_header import strip_owner_header
from model.items.references import NUMBER, PATH, PREFIX, parse_key
from model.items.words import words_in
from model.links.link_grammar import MOST_LINKS, branch_links, mentions, text_links
from tests.fuzz.strategies import damaged, megabyte_of, soup

OWN = Reference(Key("acme/web", "#", 1), "github.com")
ITEM_URLS = item_urls()
COMMENT = "<!-- compass:owner v1 agent=atlas owner=dana session=s-91 -->"

HEADER = [COMMENT, "<!--", "<!-- compass:owner", " compass:owner ", "-->", "\n🧭 Written by "]
HEADER += ["\n", "\r\n", "\n\n---", " ", "v1"]
URLS = ["https://", "github.com", "linear.app", "/acme/web", "/pull/", "/issue/", "/browse/"]
URLS += ["/-/issues/", "RIG-", "7", "?selectedIssue=", "%00", "%ff", *"/.#!@:[]-\u2100\u212a"]
LINKS = ["Fixes ", "part of ", "not ", "Revert ", "RIG-7", "ops-12", "#3", "acme/api!4", " and "]
LINKS += ["https://linear.app/a/issue/RIG-1", "```", "<!--", "<pre>", "](", *"\n ,:`>*_[(-/\\"]
WIKI = ["{code}", "{quote}", "{panel:", "{color:", "{{", "}}", "h1. ", "bq. ", "* ", "# ", "??"]
WIKI += ["https://a", ".png", "[~", "word", *"\n |[]{}!*_-+\\`&<"]

_TEXT = {"type": "text", "text": "a", "marks": [{"type": "link", "attrs": {"href": "https://a"}}]}
_BLOCKS = ["heading", "codeBlock", "orderedList", "taskList", "table", "panel", "expand"]
_INLINE = ["mention", "emoji", "date", "status", "inlineCard", "media", "hardBreak"]
_ATTRS = {"level": 1, "order": 2, "language": "c", "title": "t", "text": "t", "timestamp": "1"}
DOCUMENTS = [
    {"type": block, "attrs": _ATTRS, "content": [{"type": "listItem", "content": [_TEXT, leaf]}]}
    for block in _BLOCKS
    for leaf in ({"type": kind, "attrs": _ATTRS | {"url": "https://a"}} for kind in _INLINE)
]


def assert_storable(reference):
    assert parse_key(str(reference.key)) == reference.key
    assert reference.host.isprintable()


@given(soup(HEADER))
def test_a_stripped_body_is_what_was_written_less_its_headers(body):
    rest, claim = strip_owner_header(body)
    written = iter(body)
    assert all(character in written for character in rest)
    assert rest == body or "compass:owner" in body
    assert claim is None or (claim == AgentClaim("atlas", "dana", "s-91") and COMMENT in body)


@given(soup(HEADER))
def test_no_text_below_a_header_can_change_whom_it_names(below):
    assert strip_owner_header(COMMENT + below)[1] in (None, AgentClaim("atlas", "dana", "s-91"))


@pytest.mark.parametrize(
    "unit", ["<!--", "<!-- ", "<!-- compass:owner ", COMMENT, f"{COMMENT}\n🧭 Written by ", " "]
)
def test_a_megabyte_of_headers(unit):
    assert strip_owner_header(f"<!--{megabyte_of(unit)}End")[0].endswith("End")


@settings(max_examples=300)
@given(soup(URLS, most=3), st.sampled_from(["/a/b/pull/1", "/browse/A-1", ""]), soup(URLS, most=6))
def test_a_reference_is_storable_or_none(host, path, rest):
    if reference := ITEM_URLS.parse_reference(host + path + rest):
        assert_storable(reference)


@given(st.from_regex(rf"(?a)(?:{PREFIX}-|{PATH}[#!]){NUMBER}", fullmatch=True), st.text(" \t\r\n"))
def test_any_key_reads_back_whatever_its_case_and_spacing(key, space):
    reference = ITEM_URLS.parse_reference(space + key.swapcase() + space)
    assert str(reference.key).lower() == key.lower()


@pytest.mark.parametrize("unit", ["a", "a/", "a/-/", "a-", "./", "%2f", "?a=&", "1"])
def test_a_megabyte_is_no_reference(unit):
    text = megabyte_of(unit)
    assert {
        parse_key(text),
        ITEM_URLS.parse_reference(text),
        ITEM_URLS.parse(f"https://a/{text}"),
    } == {None}


@settings(max_examples=200)
@given(soup(LINKS, most=6), soup(LINKS + URLS), soup(LINKS, most=6))
def test_a_link_names_only_what_was_written(title, body, branch):
    links = [*text_links(title, body, OWN, ITEM_URLS, branch), *branch_links(branch, title)]
    assert len(set(links)) == len(links) <= 2 * MOST_LINKS
    for link in links:
        assert_storable(link.other)
        assert str(link.other.key.number) in title + body + branch
    assert all(0 <= start < end <= len(body) for start, end, _ in mentions(body, ITEM_URLS))


@given(soup([token for token in LINKS if "```" not in token]))
def test_nothing_in_a_code_block_links(code):
    assert text_links("", f"~~~~\n{code}\n~~~~\nFixes WEB-9", OWN, ITEM_URLS) == text_links(
        "", "Fixes WEB-9", OWN, ITEM_URLS
    )


@settings(max_examples=3)
@given(st.lists(st.sampled_from(LINKS), min_size=2, max_size=4, unique=True).map("".join))
def test_a_megabyte_of_any_link_text(unit):
    text = megabyte_of(unit)
    assert len(text_links("", text, OWN, ITEM_URLS)) + len(branch_links(text, "")) <= 2 * MOST_LINKS


@given(soup(WIKI))
def test_wiki_markup_grows_in_step(markup):
    assert len(to_markdown(markup * 8)) <= 20 * 8 * len(markup)


@settings(max_examples=200)
@given(damaged(DOCUMENTS))
def test_a_damaged_document_is_written_all_the_same(document):
    after = {"type": "paragraph", "content": [{"type": "text", "text": "End"}]}
    assert to_markdown({"type": "doc", "content": [document, after]}).endswith("End")


@pytest.mark.parametrize(
    "unit", ["{panel:a", "{color:a", "[word word|", "!word word", "https://a("]
)
def test_a_megabyte_of_wiki_markup(unit):
    assert "End" in to_markdown(f"{megabyte_of(unit)}\n\nEnd")[-10:]


@given(st.text())
def test_a_word_holds_nothing_that_a_text_search_would_take_for_an_operator(text):
    assert all(word.isalnum() for word in words_in(text))
