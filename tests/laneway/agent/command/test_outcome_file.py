"""How the outcome file is read."""

import os

import pytest

from laneway.agent.client.api import Usage
from laneway.agent.command.outcome_file import Outcome, read_outcome, read_usage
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


def test_usage_that_is_left_out_is_unknown(tmp_path):
    (path := tmp_path / "result").write_text('{"cost_usd": "0.25", "output_tokens": 0}')
    assert read_usage(path) == Usage(cost_usd=0.25, input_tokens=None, output_tokens=0)
    path.write_text('{"outcome": "done", "cost_usd": null}')
    assert read_usage(path) is None


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("cost_usd", "-0.01", "greater than or equal to 0"),
        ("cost_usd", "NaN", "finite number"),
        ("cost_usd", "1000001", "less than or equal to 1000000"),
        ("cost_usd", "true", "write a number"),
        ("input_tokens", "2147483648", "less than or equal to 2147483647"),
        ("output_tokens", "1.5", "valid integer"),
    ],
)
def test_usage_that_cannot_be_true_is_refused(tmp_path, field, value, reason):
    (path := tmp_path / "result").write_text(f'{{"{field}": {value}}}')
    with pytest.raises(AttemptFailed, match=f"bad `{field}`.*{reason}"):
        read_usage(path)
