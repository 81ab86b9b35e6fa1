"""What the link tests ask of the board."""

from contextlib import asynccontextmanager

PULL = "acme/web#1"


async def shown(rig, issue):
    """The keys of the pull requests on a card."""
    card = await rig.issue(issue, "pullRequests { key }")
    return [pull["key"] for pull in card["pullRequests"]]


async def links(rig, pull=PULL):
    """Each as `ORIGIN RELATION key`, with a question mark where it has no target."""
    found = await rig.pull(pull, "links { origin relation targetRef target { key } }")
    return sorted(
        f"{link['origin']} {link['relation']} "
        + (link["target"]["key"] if link["target"] else f"{link['targetRef']}?")
        for link in found["links"]
    )


async def arrive(rig, *simulators):
    """Deliver and read one provider's changes, then the next one's."""
    for simulator in simulators:
        await simulator.deliver()
        await rig.drain()


async def edit_link(rig, verb, issue, pull=PULL):
    """The messages of its errors."""
    mutation = (
        "mutation($pull: String!, $issue: String!)"
        f" {{ {verb}PullRequest(pullRequest: $pull, issue: $issue) {{ key }} }}"
    )
    response = await rig.post(mutation, pull=pull, issue=issue)
    return [error["message"] for error in response.get("errors", ())]


@asynccontextmanager
async def following(rig, feed, selection):
    """Subscribes from the board's present revision. Gives a function that awaits an update."""
    since = (await rig.query("{ board { revision } }"))["board"]["revision"]
    query = f'subscription {{ {feed}(since: "{since}") {{ {selection} }} }}'
    async with rig.session.ws_connect(
        f"{rig.url}/graphql", protocols=["graphql-transport-ws"]
    ) as socket:
        await socket.send_json({"type": "connection_init"})
        await socket.receive_json()
        await socket.send_json({"type": "subscribe", "id": "1", "payload": {"query": query}})

        async def next_update():
            return (await socket.receive_json(timeout=30))["payload"]["data"][feed]

        yield next_update
