"""A page's cursor comes back from the client, who may have done anything to it."""

import base64
from contextlib import suppress
from datetime import UTC
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.board.cursors import position_of
from model.errors import Refused
from tests.fuzz.strategies import megabyte_of, soup

ID = "0" * 32
WEIGHTS = ["1", "-1", "40000", "9" * 30, "1.5", ""]
TIMES = ["2026-01-01T00:00:00+00:00", "2026-01-01", "0001-01-01T00:00+23:59", "9999-12-31T23:59-09"]
PAGE = """query($after: String) {
    board { lane(state: TODO) { issues(after: $after) { nodes { id } } } }
}"""


def cursor(text):
    return base64.urlsafe_b64encode(text.encode(errors="replace")).decode()


@given(st.integers(0, 4), st.datetimes(timezones=st.just(UTC)), st.uuids())
def test_any_place_reads_back(weight, time, id):
    assert position_of(cursor(f"{weight} {time.isoformat()} {id}")) == (weight, time, id)


@given(st.text() | soup([*WEIGHTS, *TIMES, ID, " "], most=7).map(cursor))
def test_any_text_is_a_place_or_is_refused(text):
    with suppress(Refused):
        assert position_of(text)[1].tzinfo


@pytest.mark.parametrize("shape", ["{} 2026-01-01 0", "1 {} 0", "1 2026-01-01 {}"])
@pytest.mark.parametrize("unit", ["9", " ", "-"])
def test_a_megabyte_is_refused(shape, unit):
    with pytest.raises(Refused, match="not a cursor"):
        position_of(cursor(shape.format(megabyte_of(unit))))


async def test_a_forged_cursor_gives_a_page_or_says_what_is_wrong(rig_for):
    rig, said = await rig_for(), set()
    for weight, time in product(WEIGHTS, TIMES):
        response = await rig.post(PAGE, after=cursor(f"{weight} {time} {ID}"))
        said.add(response["errors"][0]["message"] if "errors" in response else "a page")
    assert said == {"a page", "`after` is not a cursor; give a page's `endCursor`"}
