"""Scopes, runs and `explain`."""

from datetime import timedelta

from tests.ingest.steps import fail

SET_SCOPE = """mutation($repo: String!, $on: Boolean!) {
  setScope(provider: LINEAR, repo: $repo, enabled: $on) { repo enabled }
}"""


async def explained(rig, ref):
    findings = await rig.query("query($ref: String!) { explain(ref: $ref) { text } }", ref=ref)
    return " ".join(finding["text"] for finding in findings["explain"])


async def test_explain_answers_for_any_key(rig, linear):
    linear.set_state(linear.create_issue("RIG"), "In Review")
    linear.create_issue("RIG", progress="backlog", at=linear.now() - timedelta(days=90))
    deleted = linear.create_issue("RIG")
    await rig.sync()
    linear.delete_issue(deleted)
    await rig.deliver()
    linear.create_issue("RIG")
    await linear.deliver()

    assert 'rule for the status "in review"' in await explained(rig, "RIG-1")
    assert "outside the cold start" in await explained(rig, "RIG-2")
    assert "the provider no longer has it" in await explained(rig, "RIG-3")
    assert "Its last delivery" in await explained(rig, "RIG-3")
    assert "waiting in the queue" in await explained(rig, "RIG-4")
    assert "The scope WEB is not enabled" in await explained(rig, "WEB-1")


async def test_resync_reads_an_item_that_the_cold_start_left_out(rig, linear):
    linear.create_issue("RIG", progress="backlog", at=linear.now() - timedelta(days=90))
    await rig.sync()
    await rig.query('mutation { resync(ref: "rig-1") }')
    await rig.drain()
    assert await rig.board() == {"RIG-1": "BACKLOG"}
    [error] = (await rig.post('mutation { resync(ref: "WEB-1") }'))["errors"]
    assert "no enabled scope" in error["message"]


async def test_a_scope_takes_effect_at_once(rig, linear):
    added = await rig.query(SET_SCOPE, repo=" web ", on=True)
    assert added == {"setScope": {"repo": "WEB", "enabled": True}}
    id = linear.create_issue("WEB")
    await rig.sync()
    assert await rig.board() == {"WEB-1": "TODO"}
    await rig.query(SET_SCOPE, repo="WEB", on=False)
    assert await rig.query("{ board { counts { todo } } }") == {"board": {"counts": {"todo": 0}}}
    linear.edit_issue(id, progress="started")
    await rig.query(SET_SCOPE, repo="WEB", on=True)
    await rig.sync()
    assert await rig.board() == {"WEB-1": "IN_PROGRESS"}
    [error] = (await rig.post(SET_SCOPE, repo="not a key", on=True))["errors"]
    assert "such as RIG" in error["message"]


async def test_runs_follow_the_graph_that_is_drawn(rig, linear):
    linear.create_issue("RIG")
    await rig.deliver()
    data = await rig.query(
        """{ pipelines { provider nodes { name } }
             runs(ref: "RIG-1") { feed error steps { node itemsOut } } }"""
    )
    [drawn] = [each["nodes"] for each in data["pipelines"] if each["provider"] == "LINEAR"]
    [run] = data["runs"]
    assert (run["feed"], run["error"]) == ("WEBHOOK", None)
    assert [step["node"] for step in run["steps"]] == [node["name"] for node in drawn]
    assert run["steps"][0] == {"node": "fetch", "itemsOut": 1}


async def test_a_failure_shows_on_its_scope_and_its_node(rig, linear):
    fail(linear, "listing")
    await rig.sync()
    data = await rig.query("{ scopes { lastError } runs(failed: true) { steps { node error } } }")
    assert all("500" in scope["lastError"] for scope in data["scopes"])
    assert {(step["node"], bool(step["error"])) for step in data["runs"][0]["steps"]} == {
        ("fetch", True)
    }


async def test_a_dry_run_shows_each_node_and_stores_nothing(rig, linear):
    await rig.sync()
    linear.create_issue("RIG", title="Unseen")
    run = (await rig.query('mutation { dryRun(ref: "RIG-1") { error steps { node output } } }'))[
        "dryRun"
    ]
    outputs = {step["node"]: step["output"] for step in run["steps"]}
    assert (run["error"], outputs["translate"]["items"][0]["title"]) == (None, "Unseen")
    assert await rig.board() == {}


async def test_metrics_and_health(rig, linear):
    await rig.sync()
    linear.create_issue("RIG")
    await linear.deliver()
    async with rig.session.get(f"{rig.url}/metrics") as response:
        text = await response.text()
    assert 'laneway_queue_depth{connection="default",provider="LINEAR"} 1.0' in text
    for name in ("queue_age_seconds", "deliveries_total{", "sweep_age_seconds", "node_seconds"):
        assert f"\nlaneway_{name}" in text
    assert "\nlaneway_budget_left" in text
    assert "\nlaneway_subscribers 0.0" in text

    async def status(path):
        async with rig.session.get(rig.url + path) as response:
            return response.status

    assert [await status("/healthz"), await status("/readyz")] == [200, 200]
    await rig.sql("UPDATE alembic_version SET version_num = 'other'")
    assert [await status("/healthz"), await status("/readyz")] == [200, 503]
