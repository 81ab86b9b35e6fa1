from contextlib import asynccontextmanager

import pytest

from api.execution.operation import Rejected, prepare
from laneway.settings import load
from model.access.roles import Role
from model.agents.agent import Agent, StateName, StateRole
from model.errors import Refused
from tests.subscriber import connected


@asynccontextmanager
async def following(rig, query):
    """Gives a function that waits for the first event that passes a check."""
    async with connected(rig.url) as subscriber:

        async def until(check):
            while not check(await subscriber.next()):
                pass

        await subscriber.subscribe(query)
        yield until


async def test_the_page_follows_jobs_output_and_pauses(agent_rig):
    query = "subscription { agentActivity { agents { paused } jobs { history { output } } } }"
    async with following(agent_rig.rig, query) as until:
        await until(lambda now: now["jobs"] == [])
        await agent_rig.ticket()
        token = await agent_rig.begin()
        await until(lambda now: now["jobs"] == [{"history": [{"output": ""}]}])
        await agent_rig.heartbeat(token, output="Compiling")
        await until(lambda now: now["jobs"] == [{"history": [{"output": "Compiling"}]}])
        await agent_rig.rig.query("mutation { pauseDispatch { name } }")
        await until(lambda now: now["agents"] == [{"paused": True}])


async def test_a_cards_job_reaches_the_board_and_its_cached_answers(agent_rig):
    await agent_rig.ticket()
    assert await agent_rig.rig.issue("RIG-1", "job { status }") == {"job": {"status": "PENDING"}}
    since = (await agent_rig.rig.query("{ board { revision } }"))["board"]["revision"]
    changes = "changes { issue { job { status } } }"
    query = f'subscription {{ lanes(since: "{since}") {{ {changes} }} }}'
    async with following(agent_rig.rig, query) as until:
        await agent_rig.claim()
        await until(lambda now: now["changes"] == [{"issue": {"job": {"status": "RUNNING"}}}])
    assert await agent_rig.rig.issue("RIG-1", "job { status }") == {"job": {"status": "RUNNING"}}


@pytest.mark.parametrize(
    ("query", "roles", "too_little"),
    [
        ('mutation { heartbeat(token: "t") { held } }', (Role.AGENT,), Role.READ),
        ('{ jobTicket(id: "1") { id } }', (Role.AGENT,), Role.READ),
        ("mutation { enqueueJobs(all: true) { why } }", (Role.MEMBER, Role.AGENT), Role.READ),
        ("mutation { pauseDispatch { name } }", (Role.ADMIN,), Role.AGENT),
        ('mutation { requeueJob(id: "1") { id } }', (Role.MEMBER,), Role.AGENT),
    ],
)
def test_runners_work_and_do_not_steer(query, roles, too_little):
    [needed] = prepare({"query": query}, roles[0]).operation.roles
    assert set(needed) == set(roles)
    with pytest.raises(Rejected):
        prepare({"query": query}, too_little)


def test_settings_are_taken_as_people_type_them():
    given = {
        "agent": [" Ryo = Ryo@Example.com, Kai=0D9E46FB-BF4A-4D7B-9BB0-D5928D8B1C9F"],
        "agent_states": "rig:review=QA, In Progress = Doing",
        "agent_daily_runs": "2",
    }
    policy = load(given).general.policy.agents
    assert policy.agents == (
        Agent("Ryo", ("ryo@example.com",)),
        Agent("Kai", ("0d9e46fb-bf4a-4d7b-9bb0-d5928d8b1c9f",)),
    )
    assert policy.states == (
        StateName("RIG", StateRole.REVIEW, "QA"),
        StateName(None, StateRole.IN_PROGRESS, "Doing"),
    )
    assert (policy.daily_runs, policy.attempts) == (2, 3)


def test_one_agents_accounts_are_joined():
    given = ["Ryo=linear:Ryo@example.com", "ryo = GitHub:@Ryo", "Ryo=jira:accountid:557058:f5-81"]
    policy = load({"agent": given, "agent_states": "Acme/Web.js:review=QA"}).general.policy.agents
    accounts = ("ryo@example.com", "github:ryo", "jira:accountid:557058:f5-81")
    assert policy.agents == (Agent("Ryo", accounts),)
    assert policy.state_names("acme/web.js", StateRole.REVIEW) == ("QA",)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("agent", "Ryo", "NAME=ACCOUNT"),
        ("agent", "Ryo=ryo", "neither an email nor"),
        ("agent", "Ryo=bitbucket:ryo", "such as github:ryo"),
        ("agent", "Ryo=github:", "such as github:ryo"),
        ("agent", "Ryo=github:ryo,Kai=GitHub:Ryo", "the same account"),
        ("agent_states", "testing=QA", "the roles are todo"),
        ("agent_attempts", "0", "greater than or equal to 1"),
        ("agent_ticket_budget", "7,50", "such as 20 or 7.50"),
        ("agent_daily_budget", "$0", "for no limit, leave it out"),
    ],
)
def test_a_bad_setting_stops_the_boot(name, value, message):
    with pytest.raises(Refused, match=message):
        load({name: value})
