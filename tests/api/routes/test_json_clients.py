"""A client that does not prefer GraphQL's own media type relies on these responses, to the byte."""

import json

import gql
import pytest
from gql.transport.aiohttp import AIOHTTPTransport
from gql.transport.exceptions import TransportQueryError

ACCEPTS = [
    None,
    # The pages, the agent runner and `gql` all send this.
    "*/*",
    "application/json",
    "application/json, multipart/mixed",
    "application/json, text/plain, */*",
    "application/graphql-response+json, application/json",
    "application/graphql-response+json;q=0",
    "text/html",
    "not a media type",
]
NAME = "{ __typename }"
NO_QUERY = 'send a JSON object with a "query"'
WRONG_KINDS = '"operationName" is a string, and "variables" an object'
WITH_CHARSET = "application/json; charset=utf-8"
NAMED = (200, "application/json", '{"data":{"__typename":"Query"}}')


def rejected(message, column=None):
    place = {"locations": [{"line": 1, "column": column}]} if column else {}
    return 200, WITH_CHARSET, json.dumps({"data": None, "errors": [{"message": message, **place}]})


def refused(status, message):
    return status, WITH_CHARSET, json.dumps({"error": message, "errors": [{"message": message}]})


EXCHANGES = [
    ({"query": NAME}, NAMED),
    ({"query": NAME, "variables": None, "operationName": None, "extensions": None}, NAMED),
    # Some clients write an empty object as a list or a string, and an absent name as false.
    ({"query": NAME, "variables": [], "operationName": "", "extensions": []}, NAMED),
    ({"query": NAME, "variables": "", "operationName": False, "extensions": "text"}, NAMED),
    ({"query": NAME, "variables": "{}"}, rejected(WRONG_KINDS)),
    ({"query": NAME, "operationName": ["A"]}, rejected(WRONG_KINDS)),
    ({}, rejected(NO_QUERY)),
    ({"query": 0}, rejected(NO_QUERY)),
    ([{"query": NAME}], rejected(NO_QUERY)),
    ({"query": "{"}, rejected("Syntax Error: Expected Name, found <EOF>.", 2)),
    ({"query": "{ zzz }"}, rejected("Cannot query field 'zzz' on type 'Query'.", 3)),
    (
        {"query": NAME, "operationName": "A"},
        rejected('"operationName" must name one operation of the document'),
    ),
    (
        {"query": "subscription { lanes { reset } }"},
        rejected("subscribe over a WebSocket, with graphql-transport-ws"),
    ),
    (
        {"query": "query($ref: String!) { issue(ref: $ref) { key } }"},
        (
            200,
            "application/json",
            '{"data":null,"errors":[{"message":"Variable \'$ref\' has invalid value: Expected a'
            ' value of non-null type \'String!\' to be provided.","locations":[{"line":1,'
            '"column":7}]}]}',
        ),
    ),
]


async def exchange(rig, accept, method="POST", **options):
    async with rig.session.request(
        method,
        f"{rig.url}/graphql",
        headers={"Accept": accept} if accept else {},
        skip_auto_headers=["Accept"],
        **options,
    ) as response:
        return response.status, response.headers["Content-Type"], await response.text()


async def test_status_content_type_and_body_are_kept(rig):
    for accept in ACCEPTS:
        for payload, expected in EXCHANGES:
            assert await exchange(rig, accept, json=payload) == expected, (accept, payload)
        assert await exchange(rig, accept, data={"query": NAME}) == refused(
            415, "send Content-Type: application/json"
        )


async def test_a_get_with_no_query_is_the_explorer_and_so_is_any_link_in_a_browser(rig):
    browser = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
    visits = [(accept, {}) for accept in ACCEPTS]
    visits += [(browser, {"q": NAME, "variables": "{"}), (browser, {"query": NAME})]
    for accept, parameters in visits:
        status, content_type, body = await exchange(rig, accept, "GET", params=parameters)
        assert (status, content_type) == (200, "text/html; charset=utf-8")
        assert "GraphiQL" in body


async def test_gql_gets_data_and_takes_a_wrong_query_for_one(rig):
    async with gql.Client(transport=AIOHTTPTransport(f"{rig.url}/graphql")) as session:
        assert await session.execute(gql.gql(NAME)) == {"__typename": "Query"}
        with pytest.raises(TransportQueryError, match="Cannot query field 'zzz'"):
            await session.execute(gql.gql("{ zzz }"))
