"""Short keys, and scopes that were added by mistake."""

import pytest

from fixtures.github import GitHubSimulator

ADD = "mutation($repo: String!) { setScope(provider: GITHUB, repo: $repo, enabled: true) { id } }"
REMOVE = "mutation($id: ID!) { removeScope(id: $id) }"
EXPLAIN = "query($ref: String!) { explain(ref: $ref) { text } }"


@pytest.fixture
async def rig(rig_for):
    rig = await rig_for(GitHubSimulator(), scopes={"github": ["acme/web"]})
    rig.simulator.create_issue("acme/web")
    await rig.sync()
    return rig


async def refusal(rig, query, **variables):
    [error] = (await rig.post(query, **variables))["errors"]
    return error["message"]


async def test_a_short_key_names_an_item_while_one_scope_ends_in_its_name(rig):
    assert await rig.issue(" Web#1 ", "key") == {"key": "acme/web#1"}
    assert "names no item" in await refusal(rig, EXPLAIN, ref="eb#1")
    added = (await rig.query(ADD, repo="acne/web"))["setScope"]
    assert "ambiguous; write acme/web#1 or acne/web#1" in await refusal(rig, EXPLAIN, ref="web#1")
    await rig.query(REMOVE, **added)
    assert await rig.issue("web#1", "key") == {"key": "acme/web#1"}


async def test_only_a_scope_without_items_can_be_removed(rig):
    [kept] = (await rig.query("{ scopes { id } }"))["scopes"]
    mistyped = (await rig.query(ADD, repo="acme/wbe"))["setScope"]
    assert list(await rig.sync()) == ["acme/wbe"]
    assert "disable it instead" in await refusal(rig, REMOVE, **kept)
    await rig.sql("UPDATE scope SET lease_until = now() + interval '1 hour'")
    assert "being read" in await refusal(rig, REMOVE, **mistyped)
    await rig.sql("UPDATE scope SET lease_until = NULL")
    assert await rig.query(REMOVE, **mistyped) == {"removeScope": True}
    assert await rig.query("{ scopes { id } }") == {"scopes": [kept]}
    assert "'acme/web' is no scope's id" in await refusal(rig, REMOVE, id="acme/web")
    gone = await refusal(rig, REMOVE, **mistyped)
    assert gone == "that scope does not exist; it may have been removed"


async def test_a_delivery_that_was_read_is_said_to_be_accepted(rig):
    rig.simulator.create_issue("acme/web")
    await rig.deliver()
    assert ": accepted" in (await rig.query(EXPLAIN, ref="web#2"))["explain"][-1]["text"]
