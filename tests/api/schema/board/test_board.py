from datetime import timedelta

import pytest

from model.store.board import search

LANES = """query($filter: ItemFilter) { board(filter: $filter) {
  counts { active backlog todo queued blocked inProgress inReview done }
  lanes { state title count issues { totalCount nodes { key } } }
} }"""
KEYS = """query($filter: ItemFilter, $states: [IssueState!]) {
  issues(filter: $filter, states: $states) { totalCount nodes { key } }
}"""


async def keys(rig, states=None, **filter):
    found = (await rig.query(KEYS, filter=filter, states=states))["issues"]
    assert found["totalCount"] == len(found["nodes"])
    return sorted(node["key"] for node in found["nodes"])


async def test_lanes_and_counts(rig, linear):
    for state in ("Backlog", "Todo", "In Progress", "In Progress", "In Review", "Done", "Canceled"):
        linear.set_state(linear.create_issue("RIG"), state)
    linear.create_issue("RIG", labels=["waiting:agent"])
    linear.archive(linear.create_issue("RIG", progress="started"))
    await rig.sync()

    board = (await rig.query(LANES))["board"]

    assert board["counts"] == {
        "active": 3,
        "backlog": 1,
        "todo": 1,
        "queued": 1,
        "blocked": 0,
        "inProgress": 2,
        "inReview": 1,
        "done": 2,
    }
    assert [(lane["title"], lane["count"]) for lane in board["lanes"]] == [
        *(("Queued", 1), ("Blocked", 0), ("In progress", 2), ("In review", 1), ("Done", 2))
    ]
    assert all(len(lane["issues"]["nodes"]) == lane["count"] for lane in board["lanes"])


async def test_a_lane_is_by_priority_then_update_and_done_by_close(rig, linear):
    def ago(hours):
        return linear.now() - timedelta(hours=hours)

    for priority, hours in ((0, 1), (4, 2), (1, 9), (4, 1)):
        id = linear.create_issue("RIG", progress="started", at=ago(hours))
        linear.set_priority(id, priority, at=ago(hours))
    closed_first = linear.create_issue("RIG", progress="done", at=ago(5))
    linear.create_issue("RIG", progress="done", at=ago(4))
    linear.set_priority(closed_first, 1)
    await rig.sync()

    lanes = (await rig.query(LANES))["board"]["lanes"]

    order = {lane["state"]: [node["key"] for node in lane["issues"]["nodes"]] for lane in lanes}
    assert order["IN_PROGRESS"] == ["RIG-3", "RIG-4", "RIG-2", "RIG-1"]
    assert order["DONE"] == ["RIG-6", "RIG-5"]


@pytest.mark.parametrize("path", ["issues(%s)", "board { lane(state: TODO) { issues(%s)"])
async def test_paging_gives_each_card_once_even_at_equal_times(rig, linear, path):
    at = linear.now()
    for _ in range(11):
        linear.create_issue("RIG", at=at)
    await rig.sync()
    query = "query($after: String) { " + path % "first: 4, after: $after"
    query += " { nodes { key } pageInfo { hasNextPage endCursor } }" + "}" * query.count("{")
    seen, info = [], {"hasNextPage": True, "endCursor": None}
    while info["hasNextPage"]:
        page = await rig.query(query, after=info["endCursor"])
        while "nodes" not in page:
            [page] = page.values()
        seen += [node["key"] for node in page["nodes"]]
        info = page["pageInfo"]
    assert sorted(seen) == sorted(f"RIG-{n}" for n in range(1, 12))


@pytest.mark.parametrize(
    ("few", "sample"), [(0, 1000), (search.FEW, 1000), (0, 0)], ids=["many", "few", "common"]
)
async def test_filters_and_search(rig, linear, monkeypatch, few, sample):
    monkeypatch.setattr(search, "FEW", few)
    monkeypatch.setattr(search, "SAMPLE", sample)
    header = "<!-- compass:owner v1 agent=atlas owner=dana session=s-1 -->\n"
    linear.create_issue("RIG", title="Écran blanc au démarrage", labels=["Bug"], assignee="dana")
    linear.create_issue("RIG", title="100% of o'clock_s", body=f"{header}Needs a retry loop")
    linear.create_issue("OPS", title="Retry the deploy", labels=["bug", "infra"])
    await rig.sync()
    url = (await rig.issue("OPS-1", "url"))["url"]

    for filter, expected in [
        ({"repos": [" rig "]}, ["RIG-1", "RIG-2"]),
        ({"providers": ["GITHUB"]}, []),
        ({"labels": ["BUG"]}, ["OPS-1", "RIG-1"]),
        ({"labels": ["bug"], "repos": ["OPS"]}, ["OPS-1"]),
        ({"labels": []}, ["OPS-1", "RIG-1", "RIG-2"]),
        ({"assignees": ["Dana"]}, ["RIG-1"]),
        ({"assignees": [" DANA@example.com", "nobody"]}, ["RIG-1"]),
        ({"assignees": ["dana"], "search": "blanc"}, ["RIG-1"]),
        ({"assignees": ["dana"], "search": "retry"}, []),
        ({"without": ["ASSIGNEE"]}, ["OPS-1", "RIG-2"]),
        ({"agents": ["atlas"]}, ["RIG-2"]),
        ({"search": "RETR"}, ["OPS-1", "RIG-2"]),
        ({"search": "retry deploy"}, ["OPS-1"]),
        ({"search": "écran"}, ["RIG-1"]),
        ({"search": " rig-2 "}, ["RIG-2"]),
        ({"search": url}, ["OPS-1"]),
        ({"search": "o'clock"}, ["RIG-2"]),
        ({"search": "%"}, []),
        ({"search": "') | !x:* & (\\"}, []),
    ]:
        assert await keys(rig, **filter) == expected, filter


async def test_every_way_to_name_an_issue(rig, linear):
    linear.create_issue("RIG")
    await rig.sync()
    issue = await rig.issue("RIG-1", "id url")
    for ref in (" rig-1\r\n", issue["id"], issue["url"], issue["url"].upper() + "?x=1#y"):
        assert await rig.issue(ref, "id url") == issue
    assert await rig.issue("RIG-2") is None
    [error] = (await rig.post('{ issue(ref: "what") { id } }'))["errors"]
    assert "write a key such as RIG-7" in error["message"]


async def test_statements_do_not_grow_with_cards(rig, linear):
    query = """{ board { lanes { issues(first: 250) { nodes {
      key body moves { to } pullRequests { key issues { key } } links { target { key } }
    } } } } }"""
    spent = []
    for cards in (3, 60):
        ids = [linear.create_issue("RIG", progress="started") for _ in range(cards)]
        for id in ids[1:]:
            linear.relate(id, "blocks", ids[0])
        await rig.sync()
        samples = []
        # The server's own polling can add a statement to any one sample.
        for padding in range(3):
            before = rig.database.statements
            await rig.query(query + " " * (cards + padding))
            samples.append(rig.database.statements - before)
        spent.append(min(samples))
    assert spent[0] == spent[1] < 20


async def test_an_archived_card_shows_only_when_asked_for_and_returns(rig, linear):
    id = linear.create_issue("RIG", progress="started")
    await rig.sync()
    linear.archive(id, trash=True)
    await rig.deliver()
    assert await keys(rig) == []
    assert await keys(rig, ["ARCHIVED"]) == ["RIG-1"]
    assert await rig.issue("RIG-1", "archiveReason") == {"archiveReason": "TRASHED"}
    linear.restore(id)
    await rig.deliver()
    assert await rig.board() == {"RIG-1": "IN_PROGRESS"}
