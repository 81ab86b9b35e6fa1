"""Saving status rules beside other admins, and which of several rules wins."""

import asyncio

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.linear import LinearSimulator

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
    await rig.laneway.recompute_at_startup()
    assert await rig.board() == {"RIG-1": "IN_REVIEW", "OPS-1": "BLOCKED", "OPS-2": "BLOCKED"}
    assert "any scope of its provider" in str(await rig.query('{ explain(ref: "OPS-1") { text } }'))


async def test_a_pasted_scope_is_its_name_and_an_unmirrored_one_is_marked(rig_for):
    simulators = (GitLabSimulator(), github := GitHubSimulator(), LinearSimulator())
    rig = await rig_for(*simulators, scopes={"github": ["acme/*"]})
    github.create_issue("acme/web", labels=["x"])
    await rig.sync()

    def rules(*repos, **more):
        return [{"repo": repo, "label": "x", "state": "BLOCKED", **more} for repo in repos]

    async def saved():
        found = await rig.query("{ statusRules { repo scopeIsMirrored } }")
        return [tuple(rule.values()) for rule in found["statusRules"]]

    for pasted in (" https://github.com/Acme/Web/issues/1?x ", "github.com/acme/web"):
        await rig.query(SAVE, rules=rules(pasted))
        assert await rig.board() == {"acme/web#1": "BLOCKED"}
        assert await saved() == [("acme/web", True)]

    await rig.query(
        SAVE, rules=rules(None, "rig", "RIGG", "acme/*") + rules("OPS", provider="JIRA")
    )
    marks = [(None, True), ("rig", True), ("RIGG", False), ("acme/*", False), ("OPS", False)]
    assert await saved() == marks

    for repos, cause in (
        (["https://me:secret@example.com/acme/web"], "rule 1's scope is a URL"),
        (["acme/web", "git@github.com:acme/web.git"], "rules 1 and 2 have the same match"),
    ):
        [error] = (await rig.post(SAVE, rules=rules(*repos)))["errors"]
        assert cause in error["message"]
        assert "secret" not in error["message"]
