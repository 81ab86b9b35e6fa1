import random

import pytest

from laneway.wiring import item_urls
from model.items.keys import Key, Reference
from model.links import link_grammar
from model.links.link import Origin
from model.links.link_grammar import MOST_LINKS, branch_links, mentions, text_links

OWN = Reference(Key("acme/web", "#", 99), "github.com")
URLS = item_urls()
LINEAR = "https://linear.app/acme/issue/RIG-1/fix-login"
NESTED = "<blockquote><BLOCKQUOTE cite=x>Older</blockquote >Fixes RIG-1</blockquote>"
MEGABYTE = 1_000_000

# Each row is what is written, and its links: the relation, then a key with its host if it has one.
BODIES = {
    "close": ("close RIG-1", "CLOSES RIG-1"),
    "another case and tense": ("this FIXED rig-1.", "CLOSES RIG-1"),
    "a participle": ("Resolving RIG-1", "CLOSES RIG-1"),
    "a colon": ("Completes: RIG-1", "CLOSES RIG-1"),
    "a colon and no space": ("Implements:RIG-1", "CLOSES RIG-1"),
    "a space that does not break": ("Fixes\xa0RIG-1", "CLOSES RIG-1"),
    "a bold word": ("**Fixes:** RIG-1", "CLOSES RIG-1"),
    "a bold key": ("_Fixes_ **RIG-1**", "CLOSES RIG-1"),
    "a key in brackets": ("Fixes [RIG-1]", "CLOSES RIG-1"),
    "the word issue": ("Fixes issue RIG-1", "CLOSES RIG-1"),
    "a task": ("- [x] Closes RIG-1", "CLOSES RIG-1"),
    "a list": ("Fixes RIG-1, RIG-2 and RIG-3", "CLOSES RIG-1, CLOSES RIG-2, CLOSES RIG-3"),
    "a list that wraps": ("Fixes RIG-1, and\r\nOPS-2", "CLOSES RIG-1, CLOSES OPS-2"),
    "a list with a slash": ("Fixes RIG-1/RIG-2", "CLOSES RIG-1, CLOSES RIG-2"),
    "bullets with CRLF": ("Fixes:\r\n\r\n- RIG-1\r\n- RIG-2", "CLOSES RIG-1, CLOSES RIG-2"),
    "numbered lines": ("Closes issues:\n1. RIG-1\n2. RIG-2", "CLOSES RIG-1, CLOSES RIG-2"),
    "a key said twice": ("Fixes RIG-1. Closes rig-1.", "CLOSES RIG-1"),
    "the whole number": ("Fixes RIG-12", "CLOSES RIG-12"),
    "a Jira key with an underscore": ("Fixes MY_APP-4", "CLOSES MY_APP-4"),
    "ref": ("Refs RIG-1", "RELATES RIG-1"),
    "references": ("References RIG-1", "RELATES RIG-1"),
    "part of": ("Part  of RIG-1", "RELATES RIG-1"),
    "related to": ("Related to: RIG-1", "RELATES RIG-1"),
    "relates to": ("relates to RIG-1", "RELATES RIG-1"),
    "contributes to": ("Contributes to RIG-1", "RELATES RIG-1"),
    "towards": ("A step towards RIG-1", "RELATES RIG-1"),
    "blocked by": ("Blocked by RIG-1", "BLOCKED_BY RIG-1"),
    "depends on": ("Depends on RIG-1", "BLOCKED_BY RIG-1"),
    "blocks": ("Blocks RIG-1", "BLOCKS RIG-1"),
    "two words": ("Fixes RIG-1 and blocks RIG-2", "CLOSES RIG-1, BLOCKS RIG-2"),
    "a URL": (f"Fixes {LINEAR}.", "CLOSES linear.app RIG-1"),
    "an autolink": (f"Fixes <{LINEAR}>", "CLOSES linear.app RIG-1"),
    "a Markdown link": (f"Fixes [the login bug]({LINEAR})", "CLOSES linear.app RIG-1"),
    "a key that links elsewhere": ("Fixes [RIG-1](https://go.example.com/x)", "CLOSES RIG-1"),
    "a defined link": (f"Fixes [RIG-1]\r\n\r\n[rig-1]: {LINEAR}", "CLOSES linear.app RIG-1"),
    "a link by name": (
        f"Fixes [the bug][1], RIG-2\n\n[1]: <{LINEAR}>",
        "CLOSES linear.app RIG-1, CLOSES RIG-2",
    ),
    "a URL in a list": (f"Fixes {LINEAR}, RIG-2", "CLOSES linear.app RIG-1, CLOSES RIG-2"),
    "a Jira URL": ("Fixes https://jira.test/browse/OPS-3", "CLOSES jira.test OPS-3"),
    "a number": ("Fixes #7", "CLOSES github.com acme/web#7"),
    "another repository": ("Closes Acme/API#7", "CLOSES github.com acme/api#7"),
    "a GitLab URL": ("Refs https://gl.test/a/b/c/-/issues/4", "RELATES gl.test a/b/c#4"),
    "not only": ("This not only fixes RIG-1", "CLOSES RIG-1"),
    "a negation of another verb": ("Does not fix RIG-1, but fixes RIG-2", "CLOSES RIG-2"),
    "a negation a paragraph before": ("Why not\n\nFixes RIG-1", "CLOSES RIG-1"),
    "after a code span": ("Use `a` or ``b`c``. Fixes RIG-1", "CLOSES RIG-1"),
    "after a lone backtick": ("It`s done\n\nFixes RIG-1 `now`", "CLOSES RIG-1"),
    "between escaped backticks": (r"\` Fixes RIG-1 \`", "CLOSES RIG-1"),
    "after a code block": ("```\ncode\n```\nFixes RIG-1", "CLOSES RIG-1"),
    "after a quotation": ("> said\n\nFixes RIG-1", "CLOSES RIG-1"),
    "after a template": ("<!--\n> Say why\n\n    like this -->\nFixes RIG-1", "CLOSES RIG-1"),
    "after what only looks like a tag": ("For <pre-release>. Fixes RIG-1", "CLOSES RIG-1"),
    "in a nested list": ("- login\n\n    - fixes RIG-1", "CLOSES RIG-1"),
    "within Japanese": ("これはfixes RIG-1、RIG-2の修正", "CLOSES RIG-1, CLOSES RIG-2"),
    "a number before Japanese": ("Fixes #7の件", "CLOSES github.com acme/web#7"),
    "a URL before Japanese": ("Fixes https://jira.test/browse/OPS-3です", "CLOSES jira.test OPS-3"),
    "a Gitea URL": ("Blocked by https://tea.test/a/b/pulls/4", "BLOCKED_BY tea.test a/b#4"),
    "in a person's own details": ("<details>\n\nFixes RIG-1\n</details>", "CLOSES RIG-1"),
    "after nested quotations": (f"{NESTED}\nFixes RIG-2", "CLOSES RIG-2"),
    "a list ends at a word": ("Fixes RIG-1, see RIG-2", "CLOSES RIG-1"),
    "a list ends with its sentence": ("Fixes RIG-1. RIG-2 is next", "CLOSES RIG-1"),
    "a list ends with its line": ("Fixes RIG-1\nRIG-2 is next", "CLOSES RIG-1"),
}
BODY_MISSES = {
    "a bare key": "RIG-1",
    "a mention": "Upgrades to UTF-8, see RIG-12",
    "a bare URL": LINEAR,
    "a word after the key": "RIG-1 is fixed",
    "words between": "Fixes the bug behind RIG-1",
    "fixed by": "Fixed by RIG-1",
    "a word on the line before": "A small fix\nRIG-1 has the story",
    "a word that ends a sentence": "A fix. RIG-1 has the story",
    "prefix": "prefix RIG-1",
    "unresolved": "unresolved RIG-1",
    "fixture": "fixture RIG-1",
    "closet": "closet RIG-1",
    "a word with an accent before it": "préfixes RIG-1",
    "a hyphenated word": "auto-close RIG-1",
    "a path": "see src/fix RIG-1",
    "a branch name": "fix/RIG-1",
    "related without to": "related RIG-1",
    "does not": "This does not fix RIG-1",
    "doesn't": "Doesn't close RIG-1, RIG-2",
    "a curly apostrophe": "won\u2019t fix RIG-1",
    "no apostrophe": "doesnt fix RIG-1",
    "not fully": "does not fully resolve RIG-1",
    "not meant to": "is not meant to fix RIG-1",
    "an emphatic not": "does **not** fix RIG-1",
    "an italic not": "does _not_ fix RIG-1",
    "a negation that wraps": "does not\r\nfix RIG-1",
    "no longer": "No longer blocked by RIG-1",
    "without": "without closing RIG-1",
    "a code span": "`Fixes RIG-1`",
    "a key in a code span": "Fixes `RIG-1`",
    "a code span between": "Fixes `login` RIG-1",
    "a double code span": "`` a ` Fixes RIG-1 ``",
    "a fenced block": "```text\r\nFixes RIG-1\r\n```",
    "a tilde fence": "~~~\nFixes RIG-1\n~~~",
    "a shorter fence inside": "````\n```\nFixes RIG-1\n````",
    "a fence that never ends": "```\nFixes RIG-1",
    "a fence in a list": "1. ```\n   Fixes RIG-1\n   ```",
    "indented code": "Log:\n\n    Fixes RIG-1",
    "a block between": "Fixes:\n> a quotation\n- RIG-1",
    "a quotation": "> Fixes RIG-1",
    "a quotation that runs on": "> They said\nFixes RIG-1",
    "a quotation in a list": "1. > Fixes RIG-1",
    "a quoted changelog": "<blockquote>\n\n<li>Fixes #12</li>\n</blockquote>",
    "nested HTML quotations": NESTED,
    "an inline quotation": "They wrote <q>Fixes RIG-1</q>",
    "HTML code": "<CODE>Fixes RIG-1</CODE>",
    "a comment": "<!-- Fixes RIG-1 -->",
    "a comment of several paragraphs": "<!--\nFor example:\n\nFixes RIG-1\n-->",
    "letters after the number": "Fixes RIG-1a",
    "an underscore after the number": "Fixes RIG-1_old",
    "a version": "Fixes RIG-1.2",
    "a vulnerability": "Fixes CVE-2024-1",
    "no number": "Fixes RIG-",
    "zero": "Fixes RIG-0",
    "a number too large": "Fixes RIG-12345678901",
    "another script's digit": "Fixes RIG-\u0661",
    "no hyphen": "Fixes RIG 1",
    "a colour": "Fixes #1e90ff",
    "a URL of no issue": "Fixes https://example.com/RIG-1",
    "a broken URL": "Fixes https://[linear.app/acme/issue/RIG-1",
}
TITLES = {
    "a key": ("RIG-1 Fix login", "CLOSES RIG-1"),
    "a URL with no scheme": (f"Port {LINEAR.removeprefix('https://')}", "CLOSES linear.app RIG-1"),
    "what only looks like a URL": ("Node.js/RIG-1/RIG-2 upgrade", "CLOSES RIG-1, CLOSES RIG-2"),
    "in brackets": ("[rig-1][OPS-2] Login", "CLOSES RIG-1, CLOSES OPS-2"),
    "as a commit's scope": ("fix(RIG-1): login", "CLOSES RIG-1"),
    "after a slash": ("feature/RIG-1 login", "CLOSES RIG-1"),
    "a magic word decides": ("Login, part of RIG-1", "RELATES RIG-1"),
    "a revert": ('Revert "Fix RIG-1"', "RELATES RIG-1"),
    "a draft of a revert": ('Draft: Revert "Fixes #7"', "RELATES github.com acme/web#7"),
    "revertible is no revert": ("Revertible uploads RIG-1", "CLOSES RIG-1"),
    "negated": ("Does not fix RIG-1", ""),
    "in a code span": ("Rename `RIG-1`", ""),
    "the tail of a token": ("Use x-RIG-1", ""),
    "a vulnerability": ("Patch CVE-2024-1", ""),
    "a bare number": ("Login (#7)", ""),
    "beside Japanese": ("RIG-1の不具合を修正", "CLOSES RIG-1"),
    "within Chinese": ("修复RIG-1的问题", "CLOSES RIG-1"),
    "before a Korean particle": ("RIG-1을 수정", "CLOSES RIG-1"),
    "within Thai": ("แก้ไขRIG-1แล้ว", "CLOSES RIG-1"),
    "before an accented letter": ("RIG-1é", ""),
    "a key that starts with a digit": ("601F-12 Login", "CLOSES 601F-12"),
    "a range of versions": ("Support core-7.x", ""),
    "a range of years": ("Roadmap 2026-27", ""),
}
BRANCHES = {
    "after a name": ("dana/rig-42-fix-login", "CLOSES RIG-42"),
    "between underscores": ("fix_RIG-42_login", "CLOSES FIX_RIG-42, CLOSES RIG-42"),
    "before a dot": ("rig-42.again", "CLOSES RIG-42"),
    "a version": ("upgrade/babel/core-7.29.6", ""),
    "a version of two parts": ("release/core-7.29", ""),
    "a range of versions": ("support/core-7.x", ""),
    "a dependency bot's": ("dependabot/npm_and_yarn/babel/core-7.29.6", ""),
    "a dependency bot's major version": ("dependabot/github_actions/actions/core-7", ""),
    "beside Japanese": ("修正rig-42の不具合", "CLOSES RIG-42"),
    "a date": ("hotfix/2026-12", ""),
    "two keys": ("rig-1-ops-2", "CLOSES RIG-1, CLOSES OPS-2"),
    "the whole prefix": ("brig-42", "CLOSES BRIG-42"),
    "a revert": ("revert/rig-42", "RELATES RIG-42"),
    "letters after the number": ("rig-42b", ""),
    "no hyphen": ("rig42", ""),
    "an underscore for the hyphen": ("rig_42", ""),
    "a digit first": ("601f-42", "CLOSES 601F-42"),
}
HOSTILE = {
    "magic words": "fixes ",
    "negations": "not fully ",
    "a list": "fix RIG-1, ",
    "letters": "a",
    "hyphens": "a-",
    "spaces": " ",
    "lines": "a\n",
    "list items": "- a\n",
    "quotations": "> a\n",
    "backticks": "`a``b```",
    "comments": "a <!-- -->",
    "nested quotations": "<blockquote><blockquote></blockquote></blockquote>",
    "underscores": "a_",
    "brackets": "fix [",
    "links that never close": "fix [](http://" + "a" * 1900 + " ",
    "definitions": "fix [a][\n[a]: http://a\n",
    "paths": "fix " + "a/" * 140 + " ",
    "URLs": "fix http://a/" + "a/" * 900 + " ",
}


def table(cases):
    return pytest.mark.parametrize(("written", "expected"), cases.values(), ids=cases)


def told(links):
    parts = ((link.relation, link.other.host, str(link.other.key)) for link in links)
    return ", ".join(" ".join(filter(None, each)) for each in parts)


@table(BODIES)
def test_a_body_links(written, expected):
    assert told(text_links("Login", written, OWN, URLS)) == expected


@pytest.mark.parametrize("written", BODY_MISSES.values(), ids=BODY_MISSES)
def test_a_near_miss_links_nothing(written):
    assert text_links("Login", written, OWN, URLS) == []


@table(TITLES)
def test_a_title(written, expected):
    assert told(text_links(written, "", OWN, URLS)) == expected


@table(BRANCHES)
def test_a_branch(written, expected):
    assert told(branch_links(written, "Login")) == expected


@pytest.mark.parametrize(
    ("branch", "author"),
    [("renovate/babel", "dana"), ("patch", "dependabot[bot]"), ("patch", "acme-renovate-bot")],
)
def test_the_release_notes_in_a_dependency_bots_body_are_someone_elses_text(branch, author):
    notes = "<details><summary>Release notes</summary><details>a</details>\n\nFixes RIG-1</details>"
    links = text_links("Bump Babel", f"{notes}\n\nFixes OPS-2", OWN, URLS, branch, author)
    assert told(links) == "CLOSES OPS-2"


def test_each_ending_of_a_word_with_underscores_yields_to_the_longer_ones():
    links = branch_links("feature/BIZ_PAY-2-totals", "")
    assert [(str(each.other.key), each.longer_prefixes) for each in links] == [
        ("BIZ_PAY-2", ()),
        ("PAY-2", ("BIZ_PAY",)),
    ]


def test_each_link_says_where_it_was_read():
    links = [*text_links("RIG-1", "Fixes RIG-2", OWN, URLS), *branch_links("rig-3", "")]
    assert [link.origin for link in links] == [Origin.TEXT, Origin.TEXT, Origin.BRANCH]


@pytest.mark.parametrize(
    ("title", "branch"),
    [
        pytest.param('Revert "RIG-1 Login"', "undo", id="the title says and names it"),
        pytest.param('Revert "Login"', "dana/rig-1", id="the title says it, the branch names it"),
        pytest.param("Undo RIG-1", "revert-login", id="the branch says it, the title names it"),
    ],
)
def test_a_revert_never_closes_what_it_undoes_but_may_close_what_that_broke(title, branch):
    links = [
        *text_links(title, "Fixes RIG-1, OPS-2", OWN, URLS, branch),
        *branch_links(branch, title),
    ]
    assert set(told(links).split(", ")) == {"RELATES RIG-1", "CLOSES OPS-2"}


def test_mentions_are_located():
    text = f"See rig-2 and {LINEAR} or #3"
    assert [text[start:end] for start, end, _ in mentions(text, URLS)] == ["rig-2", LINEAR]


def test_the_first_links_are_kept_where_there_are_too_many():
    body = "Fixes " + ", ".join(f"RIG-{n}" for n in range(1, MOST_LINKS + 50))
    numbers = [link.other.key.number for link in text_links("", body, OWN, URLS)]
    assert numbers == list(range(1, MOST_LINKS + 1))


@pytest.mark.parametrize("unit", HOSTILE.values(), ids=HOSTILE)
def test_a_hostile_megabyte_is_read_to_its_end(unit):
    """Quadratic time would not end within the suite's time limit."""
    body = unit * (MEGABYTE // len(unit)) + "\n\nFixes OPS-7"
    assert told(text_links("", body, OWN, URLS)).endswith("CLOSES OPS-7")


def test_skipping_to_the_first_stem_finds_the_same_links(monkeypatch):
    dice, longest = random.Random(0), f"no longer*** {' '.join(['x' * 20 + 'ly'] * 3)} ***"
    words = [
        *("CLOSES", "resolving", "Completed", "fix", "implements", "refs", "referenced", "part of"),
        *("towards", "related to", "contributes to", "blocked by", "depends on", "blocks"),
    ]
    before = ["", "not ", "won't fully ", longest, "pre", "/", "\u0130" * 200 + " "]
    bodies = [
        *(body for body, _ in BODIES.values()),
        *(f"{'a ' * dice.randrange(150)}{x}{word} RIG-1" for word in words for x in before),
    ]

    def links():
        return [text_links("RIG-1", body, OWN, URLS) for body in bodies]

    skipping = links()
    monkeypatch.setattr(link_grammar, "_first_place_for_magic", lambda _: 0)
    assert skipping == links()
