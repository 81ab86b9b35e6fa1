from collections import defaultdict

from fixtures.demo import Demo

CARDS = "{ issues(first: 100) { nodes { provider pullRequests { provider } } } }"


async def test_the_demos_cards_show_the_pull_requests_of_their_teams_forge(rig_for):
    async with Demo() as demo:
        rig = await rig_for(*demo.simulators, scopes=demo.scopes)
        assert await rig.sync() == {}
        forges = defaultdict(set)
        for card in (await rig.query(CARDS))["issues"]["nodes"]:
            forges[card["provider"]].update(pull["provider"] for pull in card["pullRequests"])
    assert forges == {"LINEAR": {"GITHUB"}, "GITHUB": {"GITHUB"}, "JIRA": {"GITLAB"}}
