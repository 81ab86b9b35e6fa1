"""The values of passed variables reach no output, however they are printed or cut."""

import json
from base64 import b64encode
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laneway.agent.client.api import Report
from laneway.agent.finished_attempt import FinishedAttempt
from laneway.agent.process.masking import Mask
from laneway.agent.process.output import TAIL_BYTES, Output

KEY = 'sk-made/up+"key"-sk'
PEM = "first line of a key\nsecond line of a key\n"


def tail_of(*chunks, values=(KEY, PEM, "on")):
    output = Output(Mask(values))
    for chunk in chunks:
        output.write(chunk)
    output.flush()
    return output.tail


@given(st.lists(st.sampled_from([KEY, "sk-", "on ", "x"])), st.integers(1, 25))
def test_the_result_is_the_same_wherever_the_pipe_cuts_it(parts, size):
    whole = "".join(parts).encode()
    chunks = (whole[at : at + size] for at in range(0, len(whole), size))
    assert tail_of(*chunks) == whole.decode().replace(KEY, "***")


@pytest.mark.parametrize(
    "printed",
    [
        json.dumps({"key": KEY}),
        f"https://forge.invalid/?key={quote(KEY, safe='')}",
        *(b64encode(f"{user}:{KEY}".encode()).decode() for user in ("a", "ab", "abc")),
        f"{KEY[:5]}\x1b[0m{KEY[5:]}",
        "  second line of a key\r\n",
    ],
)
def test_its_common_spellings_are_masked(printed):
    assert "***" in tail_of(printed.encode())


def test_the_tail_does_not_begin_with_the_end_of_a_value():
    assert tail_of(KEY.encode(), b"x" * (TAIL_BYTES - 8)).startswith("***x")


def test_all_that_becomes_a_comment_is_masked():
    report = Report(outcome="BLOCKED", summary=KEY, error=KEY, reason=[KEY], needed=[KEY])
    masked = FinishedAttempt(report).masked(Mask([KEY])).report
    assert (masked.summary, masked.error, *masked.reason, *masked.needed) == ("***",) * 4
