"""Finds the links in a pull request's title, body and branch.

Every key-shaped word is a candidate: whether its prefix is a scope's is judged where it is stored.
All repetition is bounded or consumes what it scans, so time is linear.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from model.items.keys import Key, Reference
from model.items.references import NUMBER, PREFIX, ItemUrls, parse_key
from model.links.link import Origin, Relation, StatedLink
from model.links.prose import prose

MOST_LINKS = 250

# Thai, Lao, Myanmar, Khmer, Chinese and Japanese put no space around a key, and Korean none before
# its particles. So their letters end a key, where other letters would continue it.
_UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7ff\uf900-\ufaff"
    r"\uff66-\uffdc\U00020000-\U0003ffff"
)
LETTER_OR_DIGIT = rf"[^\W_{_UNSPACED}]"
_SPACE = r"[ \t\xa0\u3000]{0,9}+"
_EMPHASIS = r"[*_]{0,3}+"
_NEXT_LINE = rf"{_SPACE}\n{{1,2}}{_SPACE}"
_BULLET = r"(?:[-*+]|[0-9]{1,3}[.)])[ ]"
_WORDS = {
    Relation.CLOSES: r"(?:clos|resolv|complet)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?"
    r"|implement(?:s|ed|ing)?",
    Relation.RELATES: r"refs?|referenc(?:e[sd]?|ing)|part\s{1,3}of|towards?"
    r"|(?:relat|contribut)(?:e[sd]?|ing)\s{1,3}to",
    Relation.BLOCKED_BY: r"blocked\s{1,3}by|depend(?:s|ed|ing)?\s{1,3}on",
    Relation.BLOCKS: r"block(?:s|ed|ing)?",
}
# This matches "does not fix", "won't fully close" and "not meant to resolve", not "not only fixes".
_NEGATION = (
    r"(?:(?<![a-z])(?:not|never|cannot|without|no[ ]longer|(?:does|do|wo|did)nt)|n['\u2019]t)"
    rf"{_EMPHASIS}(?:[ \t\xa0]{{1,3}}|[ ]?\n)"
    r"(?:(?:(?!only)[a-z]{1,20}ly|yet|quite|be|a|to|going|meant|intended)\s){0,3}"
    rf"{_EMPHASIS}"
)
_MAGIC = re.compile(
    rf"(?P<negated>{_NEGATION})?(?<!{LETTER_OR_DIGIT})(?<![/-])(?:"
    + "|".join(f"(?P<{relation}>{words})" for relation, words in _WORDS.items())
    + rf")(?!{LETTER_OR_DIGIT}|[/-]){_EMPHASIS}(?:{_SPACE}(?:issues?|tickets?)\b)?"
    rf"(?:{_SPACE}[:\uff1a]{_EMPHASIS}(?:{_NEXT_LINE}(?:{_BULLET})?)?)?{_SPACE}",
    re.IGNORECASE,
)
_LONGEST_MAGIC = 500
# Each of the words begins with one of these, which are far quicker to find.
_STEMS = (
    *("clos", "resolv", "complet", "fix", "implement", "ref"),
    *("part", "toward", "relat", "contribut", "block", "depend"),
)
_LONGEST_NEGATION = 120
_WINDOW = 10_000
# In `core-7.29` and `core-7.x` the number is the start of a version.
_VERSION = r"\.(?:[0-9]|[xX](?![A-Za-z0-9]))"
_END = rf"(?!{LETTER_OR_DIGIT}|_{LETTER_OR_DIGIT}|-[0-9]|{_VERSION})"
# A prefix of digits alone would make a key of every date. Letters are matched as they are written:
# ignoring case would also take the Kelvin sign for a K.
_PREFIX = rf"(?-i:(?=[0-9_]{{0,49}}[A-Za-z]){PREFIX})"
_TRACKER_KEY = (
    rf"(?<!{LETTER_OR_DIGIT})(?<!{LETTER_OR_DIGIT}[_-])(?<![_/.]-){_PREFIX}-{NUMBER}{_END}"
)
_PATH = r"[A-Za-z0-9_./-]{0,300}+"
_URL = r"https?://[^\s<>()\[\]\x00]{1,2000}+"
_BARE_URL = r"(?<![\w./-])[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,9}+/[^\s<>()\[\]\x00]{1,2000}+"
_LABEL = r"[^\]\n]{0,300}+"
_DEFINITION = re.compile(rf"^ {{0,3}}\[({_LABEL})\]:[ \t]{{0,9}}+<?({_URL})", re.MULTILINE)
_TARGET = re.compile(
    rf"{_EMPHASIS}(?:\[(?P<label>{_LABEL})\]\((?P<linked>{_URL})[^)\n]{{0,300}}+\)"
    rf"|<?(?P<url>{_URL})>?"
    rf"|[\[(]?(?:(?P<key>{_TRACKER_KEY})|(?P<path>{_PATH}[#!]{NUMBER}){_END})[\])]?)"
    rf"{_EMPHASIS}",
    re.IGNORECASE,
)
# This matches a link whose address is defined elsewhere: `[RIG-1]`, `[RIG-1][]` or `[the bug][1]`.
_REFERRING = re.compile(
    rf"{_EMPHASIS}\[(?P<label>{_LABEL})\](?!\()(?:\[(?P<name>{_LABEL})\])?{_EMPHASIS}"
)
_SEPARATOR = re.compile(
    rf"{_SPACE}(?:(?:,?{_SPACE}(?:and\b|&)|[,;+/\u3001\uff0c])(?:{_SPACE}\n)?"
    rf"|\n{_SPACE}{_BULLET})?{_SPACE}",
    re.IGNORECASE,
)
_MENTION = re.compile(rf"(?P<url>{_URL})|(?P<bare>{_BARE_URL})|(?P<key>{_TRACKER_KEY})")
_KEY = re.compile(_TRACKER_KEY)
_IN_BRANCH = re.compile(
    rf"(?<!{LETTER_OR_DIGIT})({_PREFIX})-({NUMBER})(?!{LETTER_OR_DIGIT}|{_VERSION})"
)
# These bots name a branch after a package and version, and copy its release notes into the body.
_UPDATERS = r"dependabot|renovate|depfu|snyk|greenkeeper|pyup|scala-steward"
_UPDATERS_BRANCH = re.compile(rf"(?:{_UPDATERS})/|snyk-(?:fix|upgrade)-|pyup-", re.IGNORECASE)
_UPDATERS_ACCOUNT = re.compile(rf"(?<![a-z])(?:{_UPDATERS})(?:bot)?(?![a-z])", re.IGNORECASE)
_REVERT_TITLE = re.compile(r"\W{0,3}(?:(?:draft|wip)\W{1,3})?revert(?:s|ed|ing)?\b", re.IGNORECASE)
_REVERT_BRANCH = re.compile(r"(?:^|/)revert[-_/]", re.IGNORECASE)


def text_links(
    title: str, body: str, own: Reference, urls: ItemUrls, branch: str = "", author: str = ""
) -> list[StatedLink]:
    """Return the links of the pull request `own`, in whose repository a bare `#12` is.

    The branch can show a revert, and the branch or the author a dependency bot.
    """
    title = prose(title.strip())
    by_updater = _UPDATERS_BRANCH.match(branch) or _UPDATERS_ACCOUNT.search(author)
    body = prose(body, own_details=not by_updater)
    in_title: dict[Reference, Relation | None] = dict.fromkeys(
        (reference for _, _, reference in mentions(title, urls)), Relation.CLOSES
    )
    in_title.update(_after_magic_words(title, own, urls))
    named = {*(reference.key for reference in in_title), *_keys_in(branch)}
    undone = named if _is_revert(title, branch) else set()
    found = dict.fromkeys([*in_title.items(), *_after_magic_words(body, own, urls)])
    links = (
        StatedLink(reference, _unless_undone(relation, reference.key in undone), Origin.TEXT)
        for reference, relation in found
        if relation
    )
    return list(dict.fromkeys(islice(links, MOST_LINKS)))


def blocker_links(body: str, own: Reference, urls: ItemUrls) -> list[StatedLink]:
    """Return what the description of the issue `own` says that it is blocked by or depends on.

    A key of its own scope is at its own host. Any other may be at any provider.
    """
    found = _after_magic_words(prose(body), Reference(own.key), urls)
    blockers = (
        Reference(each.key, own.host) if each.key.repo == own.key.repo and not each.host else each
        for each, relation in found
        if relation is Relation.BLOCKED_BY
    )
    return [
        StatedLink(reference, Relation.BLOCKED_BY, Origin.TEXT)
        for reference in dict.fromkeys(islice(blockers, MOST_LINKS))
    ]


def branch_links(branch: str, title: str) -> list[StatedLink]:
    relation = _unless_undone(Relation.CLOSES, _is_revert(title.strip(), branch))
    return [
        StatedLink(Reference(key), relation, Origin.BRANCH, longer_prefixes=longer)
        for key, longer in islice(_keys_in(branch).items(), MOST_LINKS)
    ]


def mentions(text: str, urls: ItemUrls) -> Iterator[tuple[int, int, Reference]]:
    """Yield the start, end and reference of each tracker's key or issue URL in plain text."""
    for match in _MENTION.finditer(text):
        for place, reference in _mentioned(match, urls):
            if reference and reference.key.sigil == "-":
                yield place.start(), place.end(), reference


def _mentioned(
    match: re.Match[str], urls: ItemUrls
) -> Iterator[tuple[re.Match[str], Reference | None]]:
    if not match["bare"]:
        yield match, _in_url(match["url"], urls) if match["url"] else _in_key(match["key"])
    elif reference := _in_url(f"https://{match['bare']}", urls):
        yield match, reference
    else:
        # Text such as `Node.js/RIG-1` only looks like an address.
        yield from ((key, _in_key(key[0])) for key in _KEY.finditer(match.string, *match.span()))


def _keys_in(branch: str) -> dict[Key, tuple[str, ...]]:
    """Return every key that the branch may mean, each with the longer prefixes that it may have."""
    keys: dict[Key, tuple[str, ...]] = {}
    if _UPDATERS_BRANCH.match(branch):
        return keys
    for match in islice(_IN_BRANCH.finditer(branch), MOST_LINKS):
        parts = match[1].upper().split("_")
        endings = ("_".join(parts[start:]) for start in range(len(parts)))
        prefixes = [each for each in endings if re.fullmatch(_PREFIX, each)]
        for count, prefix in enumerate(prefixes):
            key, longer = Key(prefix, "-", int(match[2])), tuple(prefixes[:count])
            keys[key] = min(keys.get(key, longer), longer, key=len)
    return keys


def _is_revert(title: str, branch: str) -> bool:
    return bool(_REVERT_TITLE.match(title) or _REVERT_BRANCH.search(branch))


def _after_magic_words(
    text: str, own: Reference, urls: ItemUrls
) -> Iterator[tuple[Reference, Relation | None]]:
    """Yield what follows each word such as "fixes", with no relation if the word is negated."""
    position = _first_place_for_magic(text)
    # Of two definitions of a name, the first counts.
    defined = {name.lower(): url for name, url in reversed(_DEFINITION.findall(text))}
    while word := _next_magic_word(text, position):
        relation = None if word["negated"] else next(each for each in _WORDS if word[each])
        position = word.end()
        while target := _target_at(text, position, own, urls, defined):
            reference, end = target
            if reference:
                yield reference, relation
            separator = _SEPARATOR.match(text, end)
            position = separator.end() if separator else end


def _first_place_for_magic(text: str) -> int:
    """Return a position before which no such word begins, nor its negation."""
    # Beyond ASCII, lower case can have another length, and more letters match without case.
    if not text.isascii():
        return 0
    lower = text.lower()
    found = [place for stem in _STEMS if (place := lower.find(stem)) >= 0]
    return max(0, min(found) - _LONGEST_NEGATION) if found else len(text)


def _next_magic_word(text: str, position: int) -> re.Match[str] | None:
    """Search a window at a time: no other thread, nor the event loop, runs during one search."""
    for start in range(position, len(text), _WINDOW):
        word = _MAGIC.search(text, start, start + _WINDOW + _LONGEST_MAGIC)
        if word and word.start() < start + _WINDOW:
            return word
    return None


def _target_at(
    text: str, position: int, own: Reference, urls: ItemUrls, defined: Mapping[str, str]
) -> tuple[Reference | None, int] | None:
    """Return what is named at that position, and where its name ends."""
    link = _REFERRING.match(text, position)
    if link and (url := defined.get((link["name"] or link["label"]).lower())):
        return _in_url(url, urls) or _in_key(link["label"]), link.end()
    match = _TARGET.match(text, position)
    return (_target(match, own, urls), match.end()) if match else None


def _target(match: re.Match[str], own: Reference, urls: ItemUrls) -> Reference | None:
    if match["linked"]:
        return _in_url(match["linked"], urls) or _in_key(match["label"])
    if not (path := match["path"]):
        return _in_url(match["url"], urls) if match["url"] else _in_key(match["key"])
    key = parse_key(own.key.repo + path if path[0] in "#!" else path)
    return Reference(key, own.host) if key else None


def _in_url(url: str, urls: ItemUrls) -> Reference | None:
    return urls.parse(url.rstrip(".,;:!?'\"*_"))


def _in_key(text: str) -> Reference | None:
    key = parse_key(text)
    return Reference(key) if key else None


def _unless_undone(relation: Relation, undone: bool) -> Relation:
    return Relation.RELATES if undone and relation is Relation.CLOSES else relation
