"""The quick parser of deliveries gives what the careful one does."""

import pytest

from ingest.webhooks.signature import json_object
from model.text import load_json

VALUES = [
    rb'"plain \u00e9 \ud83d\ude00"',
    rb'"a\u0000b"',
    rb'"a\\u0000b"',
    rb'"lone \ud83d"',
    rb'"lone \uDE00"',
    b'"not UTF-8: \xff \xed\xa0\x80"',
    rb'{"\u0000": [1, 2.5, null, true], "twice": 1, "twice": 2}',
    b"Infinity",
    b"1e999",
    b'"%b"' % (b"long" * 100_000),
]


@pytest.mark.parametrize("value", VALUES, ids=range(len(VALUES)))
def test_a_body_is_parsed_as_by_the_standard_library(value):
    body = b'{"value": %b}' % value
    assert json_object(body) == load_json(body)
