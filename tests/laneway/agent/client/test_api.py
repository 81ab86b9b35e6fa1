"""How the server's replies are read."""

import pytest

from laneway.agent.client.api import ServerUnreachable, Unauthorized, parse_response
from model.errors import Refused


@pytest.mark.parametrize(
    ("status", "body", "kind", "words"),
    [
        (401, b"", Unauthorized, "LANEWAY_TOKEN"),
        (502, b"<html>", ServerUnreachable, "502"),
        (200, b"<html>", Refused, "check --server"),
        (200, b"[]", Refused, "check --server"),
        (200, b'{"errors": [{"message": "no such agent"}]}', Refused, "no such agent"),
        (
            200,
            b'{"errors": [{"message": "down", "extensions": {"code": "UNAVAILABLE"}}]}',
            ServerUnreachable,
            "down",
        ),
    ],
)
def test_an_outage_is_told_from_a_refusal(status, body, kind, words):
    with pytest.raises(Refused, match=words) as raised:
        parse_response(status, body, "http://board.test")
    assert raised.type is kind
