import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.items.words import MOST_WORDS, words_in

CASES = {
    "nothing": (" \n", []),
    "each once, without case": ("Fix the FIX", ["fix", "the"]),
    "a key": ("RIG-7 acme/web#12", ["rig", "7", "acme", "web", "12"]),
    "an identifier": ("retry_after", ["retry", "after"]),
    "the operators of a text search": ("a:* & !b | 'c' <-> \\", ["a", "b", "c"]),
    "a shell command": ("$(touch x); ../../etc", ["touch", "x", "etc"]),
    "letters beyond ASCII": ("Größe ПРИВЕТ", ["grosse", "привет"]),
    "accents, however they are written": ("Café CAFE\u0301 cafe", ["cafe"]),
    "accents of many languages": ("Łódź İzmir Việt", ["lodz", "izmir", "viet"]),
    "marks that make another letter": ("がか 한국어 йод", ["が", "か", "한국어", "йод"]),
    "a script without spaces": ("API設計を", ["api", "設", "計", "を"]),
    "a long word is cut up": ("a" * 30 + "bc", ["a" * 30, "bc"]),
}


@pytest.mark.parametrize(("text", "words"), CASES.values(), ids=CASES)
def test_the_words_of_a_text(text, words):
    assert words_in(text) == words


def test_the_first_words_are_kept_where_there_are_too_many():
    numbers = [str(number) for number in range(MOST_WORDS + 10)]
    assert words_in(" ".join(numbers)) == numbers[:MOST_WORDS]


@given(st.text(st.characters(max_codepoint=127)), st.integers(0, 70))
def test_ascii_text_has_the_same_words_beside_any_other(text, length):
    text += "x" * length
    assert words_in(f"{text} ж") == [*words_in(text), "ж"]
