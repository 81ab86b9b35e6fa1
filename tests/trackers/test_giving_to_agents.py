"""The person who asks on the board, and not Laneway's account, is who instructs an agent."""

import pytest

from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token
from tests.trackers.tracker_rig import TrackerRig

GIVE = 'mutation($ref: String!) { giveToAgent(ref: $ref, agent: " ryo") { writes { kind text } } }'
COMMENT = (
    "mutation($ref: String!, $body: String!) { commentOnIssue(ref: $ref, body: $body) { key } }"
)
ATTENTION = "{ attention { reason item { key } } }"


class Team:
    """Only Dana may instruct the agent. Laneway's own account may not."""

    @classmethod
    async def open(cls, rig_for, tracker, requesters=("dana",)):
        team = cls()
        team.tracker = tracker
        accounts = frozenset(tracker.account_of(each).lower() for each in requesters)
        team.agents = await TrackerRig.open(rig_for, tracker, write=True, requesters=accounts)
        team.rig = rig = team.agents.rig
        team.tokens = {
            login: await create_token(rig.store, login, Role.MEMBER, tracker.account_of(login))
            for login in ("dana", "lee")
        }
        admin = await create_token(rig.store, "operator", Role.ADMIN)
        rig.session.headers["Authorization"] = f"Bearer {admin}"
        return team

    async def post(self, login, query, **variables):
        headers = {"Authorization": f"Bearer {self.tokens[login]}"}
        payload = {"query": query, "variables": variables}
        async with self.rig.session.post(
            f"{self.rig.url}/graphql", json=payload, headers=headers
        ) as response:
            return await response.json()

    async def issue(self, **fields):
        id = await self.agents.ticket(**{"assignee": None, "labels": []} | fields)
        return id, self.tracker.key_of(id)


@pytest.fixture
async def team(rig_for, tracker):
    return await Team.open(rig_for, tracker)


async def test_a_ticket_that_is_given_starts_and_its_question_waits_for_who_gave_it(team):
    id, key = await team.issue()

    given = await team.post("dana", GIVE, ref=key)
    assert given["data"]["giveToAgent"]["writes"] == [{"kind": "HAND_OVER", "text": "Ryo"}]
    assert await team.agents.sent() == [("SENT", None)]
    assert (await team.agents.pending(), team.tracker.assignees_on(id)) == ([key], ["ryo"])

    await team.agents.run("BLOCKED", reason=["Which region?"])
    await team.agents.settled()
    waiting = {"attention": [{"reason": "AGENT_WAITING", "item": {"key": key}}]}
    assert (await team.post("dana", ATTENTION))["data"] == waiting
    assert (await team.post("lee", ATTENTION))["data"] == {"attention": []}

    await team.post("lee", COMMENT, ref=key, body="Try Mars")
    await team.agents.sent()
    await team.rig.sync()
    assert await team.agents.pending() == []

    await team.post("dana", COMMENT, ref=key, body="Europe")
    await team.agents.sent()
    await team.rig.sync()
    assert await team.agents.pending() == [key]
    told = (await team.agents.claim())["ticket"]["comments"]
    assert [each["author"] for each in told[-2:]] == ["lee", "dana"]
    assert told[-2]["body"].startswith("Quotation")


async def test_nobody_borrows_the_standing_of_laneways_account(rig_for):
    team = await Team.open(rig_for, LinearSimulator(), requesters=("dana", "laneway"))
    _, key = await team.issue(assignee="ryo", labels=["waiting:agent"])
    await team.agents.run("BLOCKED", reason=["Which region?"])
    await team.agents.settled()

    refused = await team.post("lee", GIVE, ref=key)
    await team.post("lee", COMMENT, ref=key, body="Try Mars")
    await team.agents.sent()

    assert "agent_requesters" in refused["errors"][0]["message"]
    assert await team.agents.pending() == []


async def test_a_move_from_the_board_takes_up_an_outsiders_ticket_in_the_persons_name(
    rig_for, tracker
):
    team = await Team.open(rig_for, tracker, requesters=())
    tracker.add_outsider("visitor")
    with tracker.acting_as("visitor"):
        _, key = await team.issue()
    await team.post("dana", GIVE, ref=key)
    await team.agents.sent()

    [[accounts]] = await team.rig.sql("SELECT handed_over_by FROM watch")
    assert tracker.account_of("dana").lower() in accounts
    assert await team.agents.pending() == [key]
