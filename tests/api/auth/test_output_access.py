"""Who can read what an agent's command printed."""

import json

from model.access.roles import Role
from model.services.access import create_token
from tests.api.walk import request_for, root_fields
from tests.model.services.agents.agent_rig import AgentRig
from tests.subscriber import connected

PRINTED = "printed-by-the-command"


async def test_no_query_or_subscription_shows_a_reader_the_output(rig_for):
    agent_rig = await AgentRig.open(rig_for)
    await agent_rig.ticket()
    await agent_rig.run("FAILED", error="it exited with 1", output=PRINTED)
    await agent_rig.heartbeat(await agent_rig.begin(), output=PRINTED)
    [job], rig = await agent_rig.jobs("id"), agent_rig.rig
    agent, reader = [await create_token(rig.store, role, role) for role in (Role.AGENT, Role.READ)]

    async def ask(token, request):
        rig.session.headers["Authorization"] = f"Bearer {token}"
        return await rig.post(request["query"], **request["variables"])

    showing = set()
    for operation, name in root_fields("query"):
        request = request_for(operation, name, job["id"] if name == "job" else "RIG-1")
        # The agent asks first, so that a kept answer would be there to leak.
        showing |= {name} if PRINTED in json.dumps(await ask(agent, request)) else set()
        assert PRINTED not in json.dumps(await ask(reader, request)), name
    assert showing == {"job", "jobs"}

    query = "subscription { agentActivity { jobs { history { output outputHidden } } } }"
    async with connected(rig.url, agent) as first, connected(rig.url, reader) as second:
        for client, output in ((first, PRINTED), (second, "")):
            await client.subscribe(query)
            [shown] = (await client.next())["jobs"]
            assert shown["history"] == [{"output": output, "outputHidden": not output}] * 2
