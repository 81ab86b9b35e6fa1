"""Laneway against GitHub's published schema."""

from datetime import date, timedelta

import graphql
import pytest
from gql import GraphQLRequest

from fixtures.github.world import Iteration
from ingest.providers.github import queries
from ingest.providers.github.partial import TIMELINE
from ingest.providers.github.pulls import queries as pull_queries
from ingest.providers.github.tickets import queries as ticket_queries
from ingest.providers.github.translate import snapshot_from
from model.items.keys import ScopeName
from model.sync.walk import Window
from model.tickets.edits import TicketEdit
from tests.ingest.providers.github.steps import by_id, by_key, propose, say, segment, ticket
from tests.support import published

TYPES = ("Issue", "PullRequest")
LISTS = (*queries.ITEM_LISTS, queries.MEMBERS, queries.HOLDINGS)
TICKET_LISTS = (
    *ticket_queries.ticket_lists(dependencies=True, html=True),
    ticket_queries.COMMENTS,
    ticket_queries.COMMENT_EDITS,
    ticket_queries.REPOSITORY_LABELS,
)
PULL_LISTS = (*pull_queries.ACTIVITY_LISTS, *pull_queries.TEXT_EDITS, pull_queries.THREAD_COMMENTS)
QUERIES = {
    **{
        name: each
        for module in (queries, ticket_queries, pull_queries)
        for name, each in vars(module).items()
        if isinstance(each, GraphQLRequest)
    },
    **{f"more of a ticket's {it.on}.{it.path[-1]}": queries.more_of(it, 2) for it in TICKET_LISTS},
    **{f"more feedback in {it.on}.{it.path[-1]}": queries.more_of(it, 2) for it in PULL_LISTS},
    **{f"before adding {count} labels": ticket_queries.before_edit(count) for count in (0, 2)},
    **{f"{type} ids": queries.named_listing(type) for type in TYPES},
    **{f"more {each.on}.{each.path[-1]}": queries.more_of(each, 2) for each in LISTS},
    "many repositories": queries.repositories(2),
    "their latest changes": queries.latest_changes(2),
}
for server, dependencies in (("github.com", True), ("Enterprise Server", False)):
    lacking = frozenset() if dependencies else queries.NEWER
    for type in TYPES:
        QUERIES[f"open {type}s on {server}"] = queries.whole_listing(type, lacking)
        QUERIES[f"closed {type}s on {server}"] = queries.whole_listing(type, lacking | {TIMELINE})
    QUERIES[f"issues by id on {server}"] = queries.issues_by_id(lacking)
    QUERIES[f"by id on {server}"] = queries.by_id(lacking)
    QUERIES[f"by key on {server}"] = queries.by_key(2, lacking)
    QUERIES[f"tickets on {server}"] = ticket_queries.tickets(dependencies, False)
    QUERIES[f"details on {server}"] = ticket_queries.tickets(dependencies, True)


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
    github.set_parent(issue, blocker)
    github.set_type(issue, "Bug")
    github.set_milestone(issue, "1.0", due=date(2030, 1, 1))
    github.add_to_project(issue, project := github.add_project("Roadmap"))
    for name, value in (("Sprint", Iteration("Sprint 1", date(2030, 1, 1))), ("Points", 3)):
        github.set_project_field(issue, project, name, value)
    github.set_issue_field(issue, "Target date", date(2030, 1, 9))
    pull = github.open_pull("acme/web", body="Fixes #1", assignee="dana")
    github.request_review(pull, "acme/web")
    github.review(pull, "lee", "approved")
    github.request_review(pull, "kim")
    github.set_unresolved_threads(pull, 3)
    github.link_back(pull, "https://linear.app/acme/issue/RIG-1")
    for name, workflow in (("lint", "CI"), ("test", "CI"), ("deploy", None)):
        github.run_check(pull, name, "success", workflow)
    github.close_pull(github.open_pull("acme/web"), merged=True)
    github.grant(github.add_team("web", members=[*"abc"]), "acme/web")
    for each in github.repository("acme/web").pulls:
        each.asks_until_known = 0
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
            await client.visible_scopes(),
            await client.catalog([ScopeName("acme/web")]),
            await client.whoami(),
        )

    simulated = await everything()
    github.schema = contract
    assert await everything() == simulated
    assert (len(simulated[0]), *simulated[1:3]) == (3, 1, [[1, 2, 3, 4]] * 3)


async def test_the_published_schema_takes_the_variables_of_every_write(github, client, contract):
    github.schema, github.page_cap = contract, 2
    id = github.create_issue("acme/web", labels=["old"])
    github.block(id, github.create_issue("acme/api"))
    github.attach_file(id, "shot.png", b"image")
    github.edit_comment(id, f"See {github.comments_on(id)[0]}")
    handle, before, writer = by_id(github, id), await ticket(client, github, id), client.writer

    assert await writer.has_comment(handle, await say(client, github, id, "Done"))
    await writer.edit(before, TicketEdit("closed", add=("new",), remove=("old",)))
    await writer.edit(before, TicketEdit("open"))
    await writer.assign(before, None)
    await writer.assign(before, "github:dana")
    assert await writer.advice([handle.scope], ["github:dana"]) == []

    details = await client.ticket_reader.details(handle)
    after = details.ticket
    assert (after.labels, after.holders, len(after.history)) == (("new",), {"github:dana"}, 6)
    assert await client.ticket_reader.download(handle, details.files[0]) == b"image"
    named = (each for each in vars(ticket_queries).values() if isinstance(each, GraphQLRequest))
    operations = {each.document.definitions[0].name.value for each in named}
    assert operations <= {call.name for call in github.calls}


async def test_the_published_schema_serves_an_agents_pull_request(github, client, contract):
    github.schema, pulls = contract, client.pull_requests
    github.add_code("acme/web", {"a.py": "one"})
    github.commit_files("acme/web", "rig-1", {"a.py": "two"})
    opened = await propose(client)
    id, scope = opened.handle.provider_id, opened.handle.scope
    github.finish_check(id, "test", passed=False)
    github.request_changes(id, "Not yet")
    github.comment_on_line(id, "a.py", 1, "Why?")
    github.post_comment(id, "Thanks")

    assert not await pulls.is_public(scope)
    assert await pulls.latest_from(scope, "rig-1") == opened
    read = await pulls.activity(opened.handle)
    assert all((read.failed_checks, read.change_requests, read.threads, read.comments))
    named = (each for each in vars(pull_queries).values() if isinstance(each, GraphQLRequest))
    operations = {each.document.definitions[0].name.value for each in named}
    assert operations <= {call.name for call in github.calls}
