"""What the tests of the figures ask of the board."""

import csv
import io
import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from model.services.changes import recompute

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
# All worked cases happen in the three weeks from this Monday.
_EARLIER = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - 22 * DAY
MONDAY = _EARLIER - _EARLIER.weekday() * DAY
PERIOD = {"since": MONDAY.isoformat(), "until": (MONDAY + 21 * DAY).isoformat()}
_ENUMS = ("measure", "theme")


@contextmanager
def at(hours, *simulators):
    """Let what is done inside happen so many hours after `MONDAY` began."""
    for simulator in simulators:
        simulator.now = lambda: MONDAY + hours * HOUR
    try:
        yield
    finally:
        for simulator in simulators:
            del simulator.now


async def figure(rig, field, selection, **arguments):
    written = ", ".join(
        f"{name}: {value if name in _ENUMS else json.dumps(value)}"
        for name, value in (PERIOD | arguments).items()
    )
    return (await rig.query(f"{{ {field}({written}) {{ {selection} }} }}"))[field]


async def behind(rig, measure, **arguments):
    selection = "totalCount nodes { key }"
    found = await figure(rig, "figureItems", selection, measure=measure, first=250, **arguments)
    assert found["totalCount"] == len(found["nodes"])
    return sorted(node["key"] for node in found["nodes"])


async def exported(rig, field, *pairs, **arguments):
    url = f"{rig.url}/export/{field}.csv"
    async with rig.session.get(url, params=[*pairs, *arguments.items()]) as response:
        assert response.status == 200, await response.text()
        text = (await response.read()).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


async def set_rules(rig, *rules, version=None):
    return await rig.post(
        """mutation($rules: [ThemeRuleInput!]!, $version: String) {
            setThemeRules(rules: $rules, version: $version) { theme label repo }
        }""",
        rules=rules,
        version=version,
    )


async def left_to_measure(rig):
    """The keys of the items whose stored figures differ from those that a full recompute gives."""
    stored = "SELECT key, figures::text FROM item_figures figures JOIN item ON id = item_id"
    before = set(map(tuple, await rig.sql(stored)))
    await rig.sql("DELETE FROM item_figures")
    await recompute(rig.store, "a test")
    return sorted({key for key, _ in before ^ set(map(tuple, await rig.sql(stored)))})
