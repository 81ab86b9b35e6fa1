from fixtures.github import GitHubSimulator

SEARCH = "query($text: String) { issues(filter: {search: $text}) { nodes { key } } }"


async def test_a_search_for_a_short_key_finds_that_item_alone(rig_for):
    rig = await rig_for(GitHubSimulator())
    for title in ("The first", "Follows web 1"):
        rig.simulator.create_issue("acme/web", title=title)
    await rig.sync()
    assert await rig.query(SEARCH, text="web#1") == {"issues": {"nodes": [{"key": "acme/web#1"}]}}
