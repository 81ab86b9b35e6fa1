import pytest

from model.text import load_json, load_json_quickly


@pytest.mark.parametrize(
    "raw",
    [
        b'{"a": [1, 2.5, null, true, "\\u00e9 \\ud83d\\ude42"], "a": "again"}',
        b'{"\\u0000": "a\\u0000b"}',
        b'["\\ud83d", "\\uDC00 x"]',
        b'["\xff\xfe", "\xed\xa0\x80"]',
        b"[Infinity, 1e999]",
    ],
)
def test_the_quick_parser_reads_what_the_plain_one_does(raw):
    assert load_json_quickly(raw) == load_json(raw)


@pytest.mark.parametrize("raw", [b"", b"<html>", b"[" * 5000 + b"]" * 5000])
def test_what_is_no_json_is_refused(raw):
    with pytest.raises(ValueError, match=r"Expecting|nested"):
        load_json_quickly(raw)
