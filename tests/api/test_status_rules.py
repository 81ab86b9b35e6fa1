"""Saving status rules beside other admins, and which of several rules wins."""

import asyncio

SAVE = """mutation($rules: [StatusRuleInput!]!, $version: String) {
  setStatusRules(rules: $rules, version: $version) { label }
}"""
READ = "{ rules: statusRules { label } version: statusRulesVersion }"


async def test_of_two_saves_from_one_version_the_second_is_refused(rig):
    version = (await rig.query(READ))["version"]
    saves = (rig.post(SAVE, rules=[{"label": x, "state": "DONE"}], version=version) for x in "ab")
    won, lost = sorted(await asyncio.gather(*saves), key=lambda reply: "errors" in reply)
    assert "nothing was saved" in lost["errors"][0]["message"]
    now = await rig.query(READ)
    assert now["rules"] == won["data"]["setStatusRules"]

    await rig.query(SAVE, rules=[{"label": "c", "state": "DONE"}], version=now["version"])
    await rig.query(SAVE, rules=[])
    assert (await rig.query(READ))["rules"] == []


async def test_the_narrowest_rule_wins_also_for_cards_from_before_an_upgrade(rig, linear):
    for team, labels in (("RIG", ["x"]), ("OPS", ["x"]), ("OPS", ["x", "y"])):
        linear.create_issue(team, labels=labels)
    await rig.sync()
    anywhere = {"label": "x", "state": "QUEUED"}
    await rig.query(SAVE, rules=[anywhere])
    # The older release stored these rules, and gave every card the first one's lane.
    await rig.sql("""
        INSERT INTO status_rule (tenant_id, position, provider, repo, label, status_name, state)
        SELECT tenant_id, narrower.* FROM status_rule, (VALUES
            (1, NULL, NULL, 'y', 'Todo', 'DONE'),
            (2, 'LINEAR', NULL, 'x', NULL, 'BLOCKED'),
            (3, NULL, 'RIG', 'x', NULL, 'IN_REVIEW')
        ) AS narrower
    """)
    await rig.laneway.resolve_again()
    assert await rig.board() == {"RIG-1": "IN_REVIEW", "OPS-1": "BLOCKED", "OPS-2": "BLOCKED"}
    assert "any scope of its provider" in str(await rig.query('{ explain(ref: "OPS-1") { text } }'))
