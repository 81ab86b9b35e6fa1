"""Each part of a batch's work is a step of its own. A fault shows which step does it."""

import pytest

STEPS = "{ runs(first: 1) { steps { node error } } }"


@pytest.mark.parametrize(
    ("table", "timing", "step"),
    [
        ("item", "IMMEDIATE", "upsert"),
        ("item_words", "IMMEDIATE", "index"),
        ("card", "IMMEDIATE", "resolve"),
        ("card", "DEFERRED", "commit"),
    ],
)
async def test_a_write_belongs_to_its_own_step(rig_for, linear, table, timing, step):
    rig = await rig_for(linear)
    await rig.sync()
    await rig.sql(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN RAISE data_exception; END'"
    )
    await rig.sql(
        f"CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON {table} DEFERRABLE INITIALLY {timing}"
        " FOR EACH ROW EXECUTE FUNCTION refuse()"
    )
    linear.create_issue("RIG")
    await rig.deliver()
    [run] = (await rig.query(STEPS))["runs"]
    assert [each["node"] for each in run["steps"] if each["error"]] == [step]
    assert await rig.board() == {}


async def test_a_run_shows_the_whole_transaction(rig_for, linear):
    rig = await rig_for(linear)
    await rig.sync()
    linear.create_issue("RIG")
    await rig.deliver()
    [run] = (await rig.query(STEPS))["runs"]
    nodes = [each["node"] for each in run["steps"]]
    assert nodes[nodes.index("lock") :] == [
        *("lock", "upsert", "index", "link_prs", "attribute", "resolve", "measure", "dispatch"),
        *("acknowledge", "requeue", "commit"),
    ]
