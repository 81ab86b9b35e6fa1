"""A real `laneway serve`, against servers that execute the providers' published schemas."""

from functools import partial

import graphql

from fixtures import graphql_server
from fixtures.linear import server as linear_server
from tests.process import serving
from tests.support import eventually, shared

CARDS = "{ issues { nodes { key pullRequests { key } } } }"
ORIGINS = ("attachment", "link-back", "title", "body", "branch")


def published(name):
    source = shared(f"contracts/{name}.graphql").read_text()
    return graphql.build_schema(source, assume_valid=True, no_location=True)


def open_pulls(github, first):
    """One for each origin, numbered as its issue is. The attachment is the issue's to state."""
    github.open_pull("acme/web")
    url = f"https://linear.app/acme/issue/RIG-{first + 1}/login"
    github.link_back(github.open_pull("acme/web"), url)
    github.open_pull("acme/web", title=f"RIG-{first + 2} Login")
    github.open_pull("acme/web", body=f"Fixes RIG-{first + 3}")
    github.open_pull("acme/web", branch=f"dana/rig-{first + 4}-login")


def create_issues(linear, first):
    issues = [linear.create_issue("RIG") for _ in ORIGINS]
    linear.attach(issues[0], f"https://github.com/acme/web/pull/{first}")


async def has(server, field, count):
    return (
        len((await server.query(f"{{ {field} {{ nodes {{ key }} }} }}"))[field]["nodes"]) == count
    )


async def each_card_shows_its_pull_request(server, count):
    cards = (await server.query(CARDS))["issues"]["nodes"]
    shown = {card["key"]: card["pullRequests"] for card in cards}
    assert shown == {f"RIG-{n}": [{"key": f"acme/web#{n}"}] for n in range(1, count + 1)}
    return True


async def test_a_pull_request_shows_on_its_linear_card_by_each_origin_in_either_order(
    linear, github, database_url, monkeypatch
):
    github.schema = published("github")
    monkeypatch.setattr(linear_server, "SCHEMA", shared("contracts/linear.graphql"))
    monkeypatch.setattr(
        graphql_server, "schema_at", {linear_server.SCHEMA: published("linear")}.get
    )
    flags = ("--forge-linear-teams", "RIG", "--forge-repos", "acme/web")
    async with linear, github:
        linear.add_scope("RIG")
        github.add_scope("acme/web")
        open_pulls(github, 1)
        create_issues(linear, 1)
        env = linear.environment() | github.environment()
        async with serving("serve", *flags, "--database-url", database_url, env=env) as server:
            await eventually(partial(each_card_shows_its_pull_request, server, 5))
            for simulator in (linear, github):
                simulator.outbox.clear()
                simulator.webhook_url = f"{server.url}/webhooks/{simulator.name}"

            pulls = (github, open_pulls, "pullRequests")
            issues = (linear, create_issues, "issues")
            for count, order in ((10, (pulls, issues)), (15, (issues, pulls))):
                for simulator, create, field in order:
                    create(simulator, count - 4)
                    assert set(await simulator.deliver()) == {200}
                    await eventually(partial(has, server, field, count))
                await eventually(partial(each_card_shows_its_pull_request, server, count))
