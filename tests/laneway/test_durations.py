"""A duration means the same in the file, in a variable and in a flag."""

from datetime import timedelta

import pytest

from laneway import settings
from laneway.agent import settings as runner_settings
from model.errors import Refused


def test_a_capital_m_is_refused_by_name_wherever_it_is_written(tmp_path):
    (file := tmp_path / "laneway.toml").write_text('done_for = "1M"')
    with pytest.raises(Refused, match=r"toml: done_for: 1M is ambiguous.* write 30d or 1m$"):
        settings.load({}, {}, file)
    with pytest.raises(Refused, match=r"^LANEWAY_COLD_START: 3M is ambiguous.* write 90d or 3m$"):
        settings.load({}, {"LANEWAY_COLD_START": " 3 M "}, None)
    with pytest.raises(Refused, match=r"^--timeout: 1\.5M is ambiguous"):
        runner_settings.load({"timeout": "1.5M"}, {})


@pytest.mark.parametrize("text", ["120m", "120 MIN", "120 Minutes", "2H", "7200S"])
def test_other_units_are_taken_in_any_case(text):
    general = settings.load({}, {"LANEWAY_DONE_FOR": text}, None).general
    assert general.done_for == timedelta(hours=2)
