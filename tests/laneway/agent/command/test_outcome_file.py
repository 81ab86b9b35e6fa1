"""How the outcome file is read."""

import os

import pytest

from laneway.agent.command.outcome_file import Outcome, read_outcome
from laneway.agent.errors import AttemptFailed


def test_an_outcome_is_read_as_models_and_shells_write_it(tmp_path):
    text = '\ufeff{"outcome": " Blocked", "summary": null, "reason": "a\nb\\u0000", "x": 1}\r\n'
    (path := tmp_path / "result").write_text(text)
    assert read_outcome(path) == Outcome(outcome="blocked", reason=["a\nb"])
    assert read_outcome(tmp_path / "absent") is None


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: path.write_text(""), "is not JSON"),
        (lambda path: path.write_bytes(b'{"outcome": "\xff"}'), "is not JSON"),
        (lambda path: path.write_text("[" * 90_000), "is not JSON"),
        (lambda path: path.write_text("[]"), "is not a JSON object"),
        (lambda path: path.write_text('{"outcome": "ok"}'), "bad `outcome`.*'review'"),
        (lambda path: path.write_text('{"outcome": "done", "needed": [1]}'), "bad `needed`"),
        (lambda path: path.write_text(" " * 200_000), "larger than 100 kB"),
        (lambda path: path.symlink_to("elsewhere"), "symbolic link"),
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "cannot be read"),
    ],
)
def test_a_malformed_outcome_says_what_is_wrong(tmp_path, make, reason):
    make(path := tmp_path / "result")
    with pytest.raises(AttemptFailed, match=reason):
        read_outcome(path)
