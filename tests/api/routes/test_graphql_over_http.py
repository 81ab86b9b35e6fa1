"""These are the parts of GraphQL over HTTP that the audit does not try."""

import json
from dataclasses import dataclass

import graphql
from yarl import URL

from api.auth.access import COOKIE
from model.access.roles import Role
from model.services.access import create_token

STANDARD = "application/graphql-response+json"
NAME = "{ __typename }"
ISSUE = "query($ref: String!) { issue(ref: $ref) { title } }"
SAVE = 'mutation Save { saveView(name: "Mine", path: "/backlog") { name } }'


@dataclass
class Answer:
    status: int
    headers: dict
    body: dict


async def send(rig, method, headers=None, url=None, **options):
    url = url or f"{rig.url}/graphql"
    async with rig.session.request(method, url, headers=headers, **options) as response:
        return Answer(response.status, response.headers, json.loads(await response.read()))


async def get(rig, query, headers=None, **parameters):
    return await send(rig, "GET", headers, params={"query": query, **parameters})


async def post(rig, query, headers=None, **variables):
    payload = {"query": query, "variables": variables}
    return await send(rig, "POST", {"Accept": STANDARD, **(headers or {})}, json=payload)


async def test_the_type_that_ranks_highest_is_sent(rig):
    for accept, expected in {
        f"{STANDARD}, application/json;q=0.9": STANDARD,
        f"application/json; Q=0.5 , {STANDARD.upper()}; charset=utf-8": STANDARD,
        "application/json;q=0, */*": STANDARD,
        f"{STANDARD}, application/*;q=0.1": STANDARD,
        f"{STANDARD};q=0.5, application/json": "application/json",
        f"{STANDARD};q=high": "application/json",
        ",;,": "application/json",
    }.items():
        for answer in (
            await post(rig, NAME, {"Accept": accept}),
            await get(rig, NAME, {"Accept": accept}),
        ):
            assert answer.headers["Content-Type"].partition(";")[0] == expected, accept
            assert answer.body == {"data": {"__typename": "Query"}}


async def test_a_long_answer_has_the_same_headers_as_a_short_one(rig):
    for query in (NAME, graphql.get_introspection_query()):
        answer = await get(rig, query, {"Accept": STANDARD})
        assert answer.headers["Content-Type"] == f"{STANDARD}; charset=utf-8"
        assert (answer.headers["Vary"], answer.headers["Cache-Control"]) == ("Accept", "no-store")


async def test_a_failed_field_is_200_and_a_request_that_cannot_run_is_not(rig):
    failed = await post(rig, "{ issues(first: 0) { totalCount } }")
    assert (failed.status, failed.body["data"]) == (200, None)
    assert failed.body["errors"][0]["extensions"] == {"code": "REFUSED"}

    for answer, cause in [
        (await post(rig, ISSUE, ref=7), "$ref"),
        (await post(rig, ISSUE), "$ref"),
        (await post(rig, "subscription { lanes { reset } }"), "WebSocket"),
        (await get(rig, "subscription { lanes { reset } }", {"Accept": STANDARD}), "WebSocket"),
    ]:
        assert (answer.status, list(answer.body)) == (400, ["errors"])
        assert cause in answer.body["errors"][0]["message"]


async def test_a_role_that_is_too_low_is_403_only_under_the_standard_type(rig):
    reader = {"Authorization": f"Bearer {await create_token(rig.store, 'ci', Role.READ)}"}
    for accept, status in ((STANDARD, 403), ("application/json", 200)):
        answer = await post(rig, SAVE, {"Accept": accept, **reader})
        assert answer.status == status
        assert answer.body["errors"][0]["extensions"] == {"code": "FORBIDDEN"}
    assert (await get(rig, SAVE, reader)).status == 405
    assert (await get(rig, "{ signIns { __typename } }", reader)).body["data"] is None
    assert (await get(rig, NAME)).status == 401


async def test_a_get_runs_the_named_query_and_never_a_mutation(rig):
    document = f"query Views {{ savedViews {{ name }} }} {SAVE}"
    refused = await get(rig, document, operationName="Save")
    assert (refused.status, refused.headers["Allow"]) == (405, "POST")
    views = await get(rig, document, operationName="Views", variables="", extensions="")
    assert views.body == {"data": {"savedViews": []}}
    assert (await post(rig, SAVE)).body == {"data": {"saveView": {"name": "Mine"}}}


async def test_a_wrong_query_string_is_told_why(rig):
    for written, cause in {
        "query={__typename}&variables={": '"variables" is not JSON',
        "query={__typename}&variables=[1]": '"variables" must be an object',
        "query={__typename}&query={__typename}": '"query" is given more than once',
        "query=": '"query"',
        "query=%FF%00": "Syntax Error",
    }.items():
        url = URL(f"{rig.url}/graphql?{written}", encoded=True)
        answer = await send(rig, "GET", {"Accept": STANDARD}, url)
        assert answer.status == 400
        assert cause in answer.body["errors"][0]["message"]


async def test_another_site_cannot_make_a_browser_query_a_server_with_no_token(rig):
    for site, status in {"cross-site": 403, "same-site": 403, "same-origin": 200}.items():
        assert (await get(rig, NAME, {"Sec-Fetch-Site": site})).status == status


async def test_a_cookie_counts_for_a_get_only_from_the_own_pages(rig):
    token = await create_token(rig.store, "dana", Role.ADMIN)
    for headers, status in [
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Authorization": f"Bearer {token}"}, 200),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Authorization": "Basic cHJveHk6cHJveHk="}, 403),
        ({}, 403),
    ]:
        assert (await get(rig, NAME, {"Cookie": f"{COOKIE}={token}", **headers})).status == status
