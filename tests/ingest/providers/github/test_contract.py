"""Laneway against GitHub's published schema."""

from datetime import timedelta

import graphql
import pytest
from gql import GraphQLRequest

from ingest.providers.github import queries
from ingest.providers.github.translate import snapshot_from
from model.items.keys import ScopeName
from model.sync.walk import Window
from tests.ingest.providers.github.steps import by_id, by_key, segment
from tests.support import published

TYPES = ("Issue", "PullRequest")
LISTS = (*queries.ITEM_LISTS, queries.MEMBERS, queries.HOLDINGS)
QUERIES = {
    **{name: each for name, each in vars(queries).items() if isinstance(each, GraphQLRequest)},
    **{f"{type} ids": queries.named_listing(type) for type in TYPES},
    **{f"more {each.on}.{each.path[-1]}": queries.more_of(each, 2) for each in LISTS},
    "many repositories": queries.repositories(2),
    "their latest changes": queries.latest_changes(2),
}
for server, dependencies in (("github.com", True), ("Enterprise Server", False)):
    QUERIES |= {f"{type}s on {server}": queries.whole_listing(type, dependencies) for type in TYPES}
    QUERIES[f"by id on {server}"] = queries.by_id(dependencies)
    QUERIES[f"by key on {server}"] = queries.by_key(2, dependencies)


@pytest.fixture(scope="module")
def contract():
    source = published("@octokit/graphql-schema/schema.graphql").read_text()
    return graphql.build_schema(source, assume_valid=True, no_location=True)


@pytest.mark.parametrize("name", QUERIES)
def test_every_query_is_valid_and_uses_nothing_deprecated(contract, name):
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    assert graphql.validate(contract, QUERIES[name].document, rules) == []


async def test_a_server_that_executes_the_published_schema_gives_the_same(github, client, contract):
    github.page_cap = 2
    issue, blocker = (github.create_issue("acme/web", labels=[*"abc"]) for _ in range(2))
    github.block(issue, blocker)
    pull = github.open_pull("acme/web", body="Fixes #1", assignee="dana")
    github.review(pull, "lee", "approved")
    github.request_review(pull, "kim")
    github.set_unresolved_threads(pull, 3)
    github.link_back(pull, "https://linear.app/acme/issue/RIG-1")
    for name, workflow in (("lint", "CI"), ("test", "CI"), ("deploy", None)):
        github.run_check(pull, name, "success", workflow)
    github.close_pull(github.open_pull("acme/web"), merged=True)
    github.grant(github.add_team("web", members=[*"abc"]), "acme/web")
    since = github.now() - timedelta(days=1)

    async def everything():
        reading = await client.read(
            [by_id(github, issue), by_id(github, pull), *map(by_key, ["acme/web#4", "acme/web#9"])]
        )
        windows = (Window(since), Window(since, True), Window(since, True, True))
        return (
            [(each.raw, snapshot_from(each)) for each in reading.items],
            len(reading.gone),
            [(await segment(client, window))[1] for window in windows],
            await client.scopes_under("acme"),
            await client.catalog([ScopeName("acme/web")]),
            await client.whoami(),
        )

    simulated = await everything()
    github.schema = contract
    assert await everything() == simulated
    assert (len(simulated[0]), *simulated[1:3]) == (3, 1, [[1, 2, 3, 4]] * 3)
