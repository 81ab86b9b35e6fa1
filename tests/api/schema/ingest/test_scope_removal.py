"""Removing a scope with its items, and what a wildcard may and may not switch on."""

import pytest
from structlog.testing import capture_logs

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from ingest.connector import Connector
from ingest.one_pass import OnePass
from laneway.wiring import ConnectionConfig, connect
from model.services.scopes.remove_scope import remove_scope
from model.store.items.item_writes import Items
from tests.model.services.agents.agent_rig import AgentRig
from tests.rig import QUICK, settings_of
from tests.subscriber import connected

REMOVE = "mutation($id: ID!) { removeScope(id: $id, withItems: true) }"
REMOVE_AT_MOST = """mutation($id: ID!, $most: ScopeLosses) {
  removeScope(id: $id, withItems: true, atMost: $most)
}"""
PREVIEW = """query($id: ID!) {
  scopeRemoval(id: $id) { scopesUnder items localMoves links jobs openJobs }
}"""
SET = """mutation($repo: String!, $enabled: Boolean!, $connection: String) {
  setScope(provider: GITHUB, repo: $repo, enabled: $enabled, connection: $connection) { connection }
}"""
NOTHING = dict.fromkeys(("scopesUnder", "items", "localMoves", "links", "jobs", "openJobs"), 0)
COUNTS = """SELECT (SELECT sum(cards) FROM card_count), (
  SELECT sum(value::int) FROM facet_count, jsonb_each_text(cards) WHERE facet = 'labels'
)"""


async def id_of(rig, repo):
    [[id]] = await rig.sql("SELECT id::text FROM scope WHERE repo = $1", repo)
    return id


async def remove(rig, repo):
    await rig.query(REMOVE, id=await id_of(rig, repo))


async def preview(rig, repo):
    return (await rig.query(PREVIEW, id=await id_of(rig, repo)))["scopeRemoval"]


async def enabled(rig):
    scopes = (await rig.query("{ scopes { repo enabled } }"))["scopes"]
    return {scope["repo"]: scope["enabled"] for scope in scopes}


@pytest.fixture
async def wildcard(rig_for):
    github = GitHubSimulator()
    github.scope_names = ("acme/web", "acme/api", "acme/docs")
    rig = await rig_for(github, scopes={"github": ["acme/*", "acme/docs"]})
    for repo in github.scope_names:
        github.create_issue(repo)
    await rig.sync()
    return rig


async def test_a_scope_goes_with_its_items_and_the_rest_follows(rig_for):
    rig = await rig_for(linear := LinearSimulator(), github := GitHubSimulator())
    for team in ("RIG", "RIG", "RIG", "OPS"):
        linear.create_issue(team, labels=["bug"], progress="started")
    github.open_pull("acme/web", body="Fixes RIG-1")
    github.open_pull("acme/web")
    await rig.sync()
    await rig.query("""mutation {
      moved: setIssueState(ref: "RIG-1", state: BLOCKED) { id }
      archived: setIssueState(ref: "RIG-2", state: ARCHIVED) { id }
      elsewhere: setIssueState(ref: "OPS-1", state: BLOCKED) { id }
      linkPullRequest(pullRequest: "acme/web#2", issue: "RIG-3") { id }
    }""")
    assert await preview(rig, "RIG") == NOTHING | {"items": 3, "localMoves": 2, "links": 1}
    assert await preview(rig, "acme/web") == NOTHING | {"items": 2, "links": 1}
    revision = (await rig.query("{ board { revision } }"))["board"]["revision"]
    gone = {(await rig.issue(key))["id"] for key in ("RIG-1", "RIG-3")}

    id, counted = await id_of(rig, "RIG"), {"localMoves": 2, "links": 1, "jobs": 0}
    for fewer in ({"localMoves": 1}, {"links": 0}):
        [error] = (await rig.post(REMOVE_AT_MOST, id=id, most=counted | fewer))["errors"]
        assert "nothing was removed" in error["message"]
    await rig.query(REMOVE_AT_MOST, id=id, most=counted)

    async with connected(rig.url) as client:
        since = f'(since: "{revision}")'
        await client.subscribe(f"subscription {{ lanes{since} {{ changes {{ issueId to }} }} }}")
        left = {c["issueId"] for c in (await client.next())["changes"] if c["to"] is None}
        assert left >= gone
        await client.subscribe(
            f"subscription {{ pullRequestLanes{since} {{"
            " changes { pullRequest { issues { key } } } } }"
        )
        assert (await client.next())["changes"] == [{"pullRequest": {"issues": []}}] * 2
    assert (await rig.board()).keys() == {"OPS-1", "acme/web#1", "acme/web#2"}
    assert tuple(*await rig.sql(COUNTS)) == (3, 3)
    for table in ("card", "move", "item_words", "attribution"):
        assert not await rig.sql(f"SELECT FROM {table} WHERE item_id NOT IN (SELECT id FROM item)")
    assert "RIG was removed" in str(await rig.query('{ explain(ref: "RIG-1") { text } }'))

    await rig.query('mutation { setScope(provider: LINEAR, repo: "rig", enabled: true) { id } }')
    await rig.sync()
    fields = "state pullRequests { key }"
    assert [await rig.issue(f"RIG-{number}", fields) for number in (1, 3)] == [
        {"state": "IN_PROGRESS", "pullRequests": [{"key": "acme/web#1"}]},
        {"state": "IN_PROGRESS", "pullRequests": []},
    ]


async def test_a_removal_that_fails_midway_deletes_nothing(rig, linear, monkeypatch):
    for _ in range(2):
        linear.create_issue("RIG")
    await rig.sync()
    erase, calls = Items.erase, []

    async def erase_once(self, ids):
        if calls:
            raise RuntimeError("cut short")
        calls.append(ids)
        return await erase(self, ids)

    monkeypatch.setattr("model.services.changes.CHUNK", 1)
    monkeypatch.setattr(Items, "erase", erase_once)
    with pytest.raises(RuntimeError, match="cut short"):
        await remove_scope(rig.store, await id_of(rig, "RIG"), with_items=True)
    assert len(calls) == 1
    assert (await rig.board()).keys() == {"RIG-1", "RIG-2"}
    assert (await enabled(rig))["RIG"]


async def test_an_open_job_holds_its_scope(rig_for):
    agent_rig = await AgentRig.open(rig_for)
    rig = agent_rig.rig
    await agent_rig.ticket()
    assert await preview(rig, "RIG") == NOTHING | {"items": 1, "jobs": 1, "openJobs": 1}
    [error] = (await rig.post(REMOVE, id=await id_of(rig, "RIG")))["errors"]
    assert "while an agent's job is open" in error["message"]

    [job] = await agent_rig.jobs()
    await agent_rig.control("cancelJob", job["id"])
    assert await preview(rig, "RIG") == NOTHING | {"items": 1, "jobs": 1}
    await remove(rig, "RIG")
    assert (await agent_rig.jobs(), await rig.board()) == ([], {})


async def test_a_removal_during_any_request_of_a_sweep_or_a_delivery_holds(rig_for):
    rig = await rig_for(linear := LinearSimulator(), scopes={"linear": []}, segment_size=1)
    add = 'mutation { setScope(provider: LINEAR, repo: "RIG", enabled: true) { id } }'
    ids = [linear.create_issue("RIG") for _ in range(3)]
    requests_left = 0

    async def remove_when_due(_):
        nonlocal requests_left
        if (requests_left := requests_left - 1) == 0:
            await remove(rig, "RIG")

    linear.after = remove_when_due
    for request in range(1, 50):
        requests_left = request
        await rig.query(add)
        assert await rig.sync() == {}
        linear.edit_issue(ids[0], title=f"Edit {request}")
        await rig.deliver()
        if requests_left > 0:
            break
        assert (await enabled(rig), await rig.queued()) == ({}, [])
        assert not await rig.sql("SELECT FROM item")
    assert request > 4
    assert len(await rig.board()) == 3
    assert not await rig.sql("SELECT error FROM run WHERE error IS NOT NULL")


async def test_neither_a_flag_nor_a_wildcard_brings_a_removed_scope_back(wildcard, rig_for):
    rig, github = wildcard, wildcard.simulator
    await remove(rig, "acme/web")
    await remove(rig, "acme/docs")

    github.create_issue("acme/web")
    await rig.deliver()
    assert not await rig.sql("SELECT FROM scope WHERE requests > 0")
    github.rename_scope("acme/web", "acme/site")
    with capture_logs() as logs:
        restarted = await rig_for(github, scopes={"github": ["acme/*", "acme/docs"]})
    assert "acme/docs was removed" in str(logs)
    await restarted.sync()
    assert await enabled(rig) == {"acme/*": True, "acme/api": True}

    github.add_scope("acme/web")
    await rig.query(SET, repo="acme/site", enabled=True)
    await rig.sync()
    assert (await enabled(rig)).keys() == {"acme/*", "acme/api", "acme/site", "acme/web"}
    assert (await rig.board()).keys() == {"acme/api#1", "acme/site#1", "acme/site#2"}


async def test_a_wildcard_takes_along_what_only_it_stands_for_even_during_its_sweep(wildcard):
    rig, github = wildcard, wildcard.simulator
    assert await preview(rig, "acme/*") == NOTHING | {"scopesUnder": 2, "items": 2}

    async def remove_once(_):
        github.after = None
        await remove(rig, "acme/*")

    github.after = remove_once
    await rig.sync()
    assert await enabled(rig) == {"acme/docs": True}
    assert list(await rig.board()) == ["acme/docs#1"]

    await rig.query(SET, repo="acme/*", enabled=True)
    await rig.sync()
    assert len(await rig.board()) == 3


async def test_a_wildcard_leaves_off_what_a_person_switched_off(rig_for):
    rig = await rig_for(GitHubSimulator(), scopes={"github": ["acme/web", "acme/api"]})

    async def after_switching(repo, on):
        await rig.query(SET, repo=repo, enabled=on)
        return sorted(repo for repo, on in (await enabled(rig)).items() if on)

    assert await after_switching("acme/web", False) == ["acme/api"]
    assert await after_switching("acme/*", True) == ["acme/*", "acme/api"]
    assert await after_switching("acme/*", False) == []
    assert await after_switching("acme/*", True) == ["acme/*", "acme/api"]
    await after_switching("acme/*", False)
    await after_switching("acme/api", False)
    assert await after_switching("acme/*", True) == ["acme/*"]


async def test_two_connections_to_one_host(rig_for):
    rig = await rig_for(github := GitHubSimulator(), scopes={"github": ["acme/web"]})
    github.create_issue("acme/web")
    await rig.sync()
    await rig.query('mutation { setIssueState(ref: "acme/web#1", state: BLOCKED) { id } }')
    first = await id_of(rig, "acme/web")
    second = ConnectionConfig(*settings_of(github), "second", scopes=["acme/web", "acme/api"])
    [worker] = (await connect(rig.database, rig.session, [second], QUICK)).workers
    await worker.scheduler.sweep()

    # This server has no credential for the second, and can still switch its scopes off.
    switched = await rig.query(SET, repo="acme/api", enabled=False, connection="second")
    assert switched["setScope"] == {"connection": "second"}

    assert (await rig.query(PREVIEW, id=first))["scopeRemoval"] == NOTHING
    await rig.query(REMOVE, id=first)
    assert await rig.board() == {"acme/web#1": "BLOCKED"}
    await OnePass(worker).sync(full=True)
    assert await rig.board() == {"acme/web#1": "BLOCKED"}


async def test_a_scope_that_is_off_for_one_connection_is_mirrored_by_the_other(rig_for):
    rig = await rig_for(github := GitHubSimulator(), scopes={"github": ["acme/*"]})
    github.create_issue("acme/web")
    await rig.sync()
    second = ConnectionConfig(*settings_of(github), "second", scopes=["acme/web"])
    [worker] = (await connect(rig.database, rig.session, [second], QUICK)).workers
    await OnePass(worker).sync()
    scopes = (await rig.query("{ scopes { connection repo alsoMirroredBy } }"))["scopes"]
    assert [tuple(scope.values()) for scope in scopes if scope["alsoMirroredBy"]] == [
        ("default", "acme/*", ["second"]),
        ("default", "acme/web", ["second"]),
        ("second", "acme/web", ["default"]),
    ]

    # The second read the item last, so it is that connection's.
    await rig.query(SET, repo="acme/web", enabled=False, connection="second")
    assert list(await rig.board()) == ["acme/web#1"]
    await rig.query(SET, repo="acme/*", enabled=False, connection="default")
    assert await rig.board() == {}
    await Connector(worker.context).scopes.set_enabled("acme/web", enabled=True)
    await OnePass(worker).sync()
    assert list(await rig.board()) == ["acme/web#1"]
