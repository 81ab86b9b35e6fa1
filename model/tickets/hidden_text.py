"""Drops the characters that a model reads and a person cannot see."""

import re
import unicodedata

# These are the controls, and what Unicode calls default ignorable code points.
_INVISIBLE = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# Tag characters can spell anything, so only the three flags that are drawn with them stay.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
)
_RUN = re.compile(f"(?P<flag>{_FLAGS})|[{_INVISIBLE}]+")
_LINE_END = re.compile("\r\n?|[\x85\u2028\u2029]")
_JOINER, _NON_JOINER, _AS_TEXT, _AS_EMOJI = "\u200d", "\u200c", "\ufe0e", "\ufe0f"
_KEYCAP = "\u20e3"
# Unicode files these emoji under punctuation, letters or mathematics.
_ODD_EMOJI = "\u203c\u2049\u2139\u2194\u25fb\u25fc\u25fd\u25fe\u2934\u2935\u3030\u303d"
_IDEOGRAPH_SELECTOR = re.compile("[\ufe00-\ufe02\U000e0100-\U000e011f]")
_MONGOLIAN_SELECTOR = re.compile("[\u180b-\u180f]")
# Joiners change the shapes of letters in the scripts from Arabic to Myanmar, Khmer and Mongolian.
_SHAPED = re.compile("[\u0600-\u109f\u1780-\u18af]")


def visible_characters(text: str) -> str:
    return _RUN.sub(_what_shows, _LINE_END.sub("\n", text))


def one_line(text: str) -> str:
    """Clean a title or a name, which the tracker shows as it is typed."""
    return visible_characters(text).replace("\n", " ").strip()


def _what_shows(run: re.Match[str]) -> str:
    """One selector or joiner may shape its neighbours. A longer run only carries a message."""
    found, text = run[0], run.string
    before, after = text[run.start() - 1 : run.start()], text[run.end() : run.end() + 1]
    if run["flag"]:
        return found
    if found in (_AS_TEXT, _AS_EMOJI):
        shows = _is_emoji(before) or after == _KEYCAP
    elif found in (_JOINER, _AS_EMOJI + _JOINER) and _is_emoji(before):
        shows = _is_emoji(after)
    elif found in (_JOINER, _NON_JOINER) or _MONGOLIAN_SELECTOR.fullmatch(found):
        shows = bool(_SHAPED.match(before))
    else:
        shows = bool(before and _IDEOGRAPH_SELECTOR.fullmatch(found)) and _is_ideograph(before)
    return found if shows else ""


def _is_emoji(character: str) -> bool:
    if not character or character.isascii():
        return False
    # Emoji that are newer than Python's tables have no category yet.
    in_emoji_blocks = "\U0001f000" <= character <= "\U0001faff"
    return in_emoji_blocks or character in _ODD_EMOJI or unicodedata.category(character) == "So"


def _is_ideograph(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK")
