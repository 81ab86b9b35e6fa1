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
from ingest.providers.linear import queries
from ingest.providers.linear.tickets import queries as ticket_queries
from model.items.keys import Handle, Key, ScopeName
from model.outbox.entry import OutgoingComment
from model.sync.walk import BackfillPart, Position, Window
from model.tickets.edits import TicketEdit
from model.tickets.ticket import ActivityKind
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


async def test_every_filter_and_input_that_is_sent_fits_its_type(contract, linear, connect):
    app = {"client_id": linear.client_id, "client_secret": linear.client_secret}
    source = connect(api_key=None, app_is_agent=True, **app)
    sent, answer = [], linear.answer
    linear.answer = lambda request, payload: sent.append(payload) or answer(request, payload)
    source.enable_agents(accounts := ["ryo@example.com", user("kai")["id"]])
    id = linear.create_issue("RIG", labels=["waiting:agent", *map(str, range(60))])
    for number in range(20):
        linear.comment(id, "Hello")
        linear.set_priority(id, number % 4)
    linear.add_project("Leave", linear.scope_names)
    since, reader, writer = linear.now() - timedelta(days=1), source.ticket_reader, source.writer

    await source.whoami()
    linear.delegate_to_app(id)
    scope = await source.find_scope(await source.find_scope(ScopeName("RIG")))
    scopes = await source.find_scopes([scope, ScopeName("OPS")])
    await source.changes(scopes, since)
    await source.vanished([Handle(id)], since)
    backfills = (
        Window(since, part=BackfillPart.FINISHED, until=since),
        Window(None, part=BackfillPart.BACKLOG),
    )
    for window in (Window(since), Window(since, cold=True), Window(since, True, True), *backfills):
        for listing in source.listings(window):
            await source.page(scope, listing, window, Position(reached=linear.now()), 10)
    await source.read([Handle(id), Handle(key=Key("OPS", "-", 1))])
    await source.page(scope, "issues", Window(None), Position(), source.page_size)
    _, [ticket] = await asyncio.gather(reader.details(Handle(id)), reader.tickets([Handle(id)]))
    states = await writer.statuses(ticket)
    await writer.edit(ticket, TicketEdit(states[0].id, ("waiting:user",), ("waiting:agent",)))
    await writer.comment(Handle(id), OutgoingComment(new_id(), "Hm", ActivityKind.THOUGHT))
    with pytest.raises(Exception, match="Entity not found"):
        await writer.comment(Handle(new_id()), OutgoingComment(new_id(), "Hello"))
    await writer.assign(ticket, "ryo@example.com")
    await writer.advice([scope], accounts)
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
