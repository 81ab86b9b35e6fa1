from fixtures.github import GitHubSimulator
from tests.ingest.steps import add_scopes, fail, sweep

SEARCH = """query($search: String! = "", $after: String) {
    searchScopes(search: $search, first: 5, after: $after) {
        totalCount nodes { repo } pageInfo { hasNextPage endCursor }
    }
}"""


async def search(rig, text=""):
    names, after = [], None
    while True:
        page = (await rig.query(SEARCH, search=text, after=after))["searchScopes"]
        names += [each["repo"] for each in page["nodes"]]
        if not page["pageInfo"]["hasNextPage"]:
            assert page["totalCount"] == len(names)
            return names
        after = page["pageInfo"]["endCursor"]


async def test_scopes_are_searched_and_paged(rig_for):
    rig = await rig_for(GitHubSimulator())
    names = await add_scopes(rig, 12)
    assert await search(rig) == sorted([*names, "acme/web", "acme/api"])
    assert await search(rig, " WEB1 ") == ["acme/web1", "acme/web10", "acme/web11"]
    assert await search(rig, "https://github.com/acme/api/pulls") == ["acme/api"]
    assert await search(rig, "%") == []


async def test_a_connection_tells_each_problem_once(rig_for):
    rig = await rig_for(GitHubSimulator())
    await add_scopes(rig, 12)
    await rig.sync()
    fail(rig.simulator, "listing")
    await sweep(rig)
    fields = "enabledScopes startingScopes problems { text retryable scopeCount scopes }"
    found = await rig.query(f"{{ connections {{ {fields} }} }}")
    problem = {"text": "GitHub answered HTTP 500", "retryable": True, "scopeCount": 14}
    assert found["connections"] == [
        {
            "enabledScopes": 14,
            "startingScopes": 0,
            "problems": [problem | {"scopes": ["acme/api", "acme/web", "acme/web0"]}],
        }
    ]
