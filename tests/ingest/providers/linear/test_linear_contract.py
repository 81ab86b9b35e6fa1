"""Laneway against Linear's published schema."""

import asyncio
from datetime import timedelta

import graphql
import pytest
from gql import GraphQLRequest
from graphql.execution.values import get_variable_values

from fixtures.graphql_server import schema_at
from fixtures.linear.server import SCHEMA
from fixtures.linear.workspace import new_id, user
from ingest.providers.linear import queries, ticket_queries
from model.agents.agent import Agent
from model.items.keys import Handle, Key, ScopeName
from model.sync.walk import Part, Position, Window
from model.tickets.ticket import Move
from tests.support import shared

DOCUMENTS = {
    name: each.document
    for module in (queries, ticket_queries)
    for name, each in vars(module).items()
    if isinstance(each, GraphQLRequest)
}


@pytest.fixture(scope="module")
def contract():
    source = shared("contracts/linear.graphql").read_text()
    return graphql.build_schema(source, assume_valid=True, no_location=True)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_query_and_mutation_is_valid_and_uses_nothing_deprecated(contract, name):
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    assert graphql.validate(contract, DOCUMENTS[name], rules) == []


def test_the_simulator_has_no_field_that_linear_lacks(contract):
    renamed = {"UserFilter": "NullableUserFilter", "TeamFilter": "NullableTeamFilter"}
    renamed["DateComparator"] = "NullableDateComparator"
    invented = [
        f"{name}.{field}"
        for name, type in schema_at(SCHEMA).type_map.items()
        for field in getattr(type, "fields", ())
        if field not in contract.type_map[renamed.get(name, name)].fields
    ]
    assert invented == []


async def test_every_filter_and_input_that_is_sent_fits_its_type(contract, linear, source):
    sent, answer = [], linear.answer
    linear.answer = lambda request, payload: sent.append(payload) or answer(request, payload)
    source.enable_agents([Agent("Ryo", "ryo@example.com"), Agent("Kai", user("kai")["id"])])
    id = linear.create_issue("RIG", labels=["waiting:agent", *map(str, range(60))])
    for number in range(20):
        linear.comment(id, "Hello")
        linear.set_priority(id, number % 4)
    linear.add_project("Leave", linear.scope_names)
    since, ticket_client = linear.now() - timedelta(days=1), source.ticket_client

    await source.whoami()
    scope = await source.find_scope(await source.find_scope(ScopeName("RIG")))
    scopes = await source.find_scopes([scope, ScopeName("OPS")])
    await source.changes(scopes, since)
    await source.vanished([Handle(id)], since)
    backfills = Window(since, part=Part.FINISHED, until=since), Window(None, part=Part.BACKLOG)
    for window in (Window(since), Window(since, cold=True), Window(since, True, True), *backfills):
        for listing in source.listings(window):
            await source.page(scope, listing, window, Position(reached=linear.now()), 10)
    await source.read([Handle(id), Handle(key=Key("OPS", "-", 1))])
    await asyncio.gather(ticket_client.details(id), ticket_client.tickets([id]))
    ticket, states = await ticket_client.ticket_and_states(id)
    await ticket_client.move(ticket, Move(states[0].id, ("waiting:user",), ("waiting:agent",)))
    with pytest.raises(Exception, match="Entity not found"):
        await ticket_client.comment(new_id(), new_id(), "Hello")
    linear.page_cap = 2
    await source.catalog([scope])

    operations = [graphql.get_operation_ast(graphql.parse(each["query"])) for each in sent]
    for operation, payload in zip(operations, sent, strict=True):
        definitions = operation.variable_definitions or ()
        values = get_variable_values(contract, definitions, payload["variables"] or {})
        assert not isinstance(values, list), values
    assert {each.name.value for each in operations} == {
        graphql.get_operation_ast(document).name.value for document in DOCUMENTS.values()
    }
