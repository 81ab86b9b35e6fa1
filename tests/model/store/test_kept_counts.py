from fixtures.linear import LinearSimulator
from model.store.board import kept_counts
from tests.model.services.agents.agent_rig import AgentRig
from tests.process import laneway
from tests.subscriber import connected

OWNED = "<!-- compass:owner v1 agent=atlas owner=dana session=s-1 -->\n"
KEPT = (
    "SELECT kind, state, repo, cards FROM card_count WHERE cards <> 0 ORDER BY 1, 2, 3",
    "SELECT facet, kind, members, cards FROM facet_count WHERE cards <> '{}' ORDER BY 1, 2, 3",
)
DAMAGE = (
    "UPDATE card_count SET cards = cards + 2",
    """UPDATE facet_count SET cards = '{"TODO": 9}' WHERE members = '{bug}'""",
    "DELETE FROM facet_count WHERE facet IN ('agent', 'team')",
    "UPDATE facet_count SET members = '{nobody}' WHERE facet = 'assignees' AND members = '{}'",
)


async def test_recompute_rebuilds_every_kept_count_and_subscribers_follow(rig_for):
    agent_rig = await AgentRig.open(rig_for, LinearSimulator())
    rig = agent_rig.rig
    await agent_rig.ticket(body=OWNED)
    await agent_rig.ticket(body=OWNED.replace("atlas", "zed"), progress="started")
    await agent_rig.ticket(labels=["Bug"], assignee=None)
    right = [await rig.sql(each) for each in KEPT]
    assert not await kept_counts.rebuild(rig.store)
    for statement in DAMAGE:
        await rig.sql(statement)

    async with connected(rig.url) as client:
        await client.subscribe('subscription { counts(filter: {labels: ["bug"]}) { todo } }')
        assert await client.next() == {"todo": 9}
        done = await laneway("recompute", "--database-url", rig.database_url)
        assert "The kept counts were wrong" in done.err
        assert await client.next() == {"todo": 1}
    assert [await rig.sql(each) for each in KEPT] == right

    await rig.sql(DAMAGE[1])
    await rig.laneway.recompute_at_startup()
    assert [await rig.sql(each) for each in KEPT] == right
