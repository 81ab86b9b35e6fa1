import gzip
from datetime import timedelta

import graphql
import pytest

from model.errors import Refused
from model.store.db.transaction import STATEMENT_TIMEOUT
from model.store.sync import retention


def nested(depth):
    return '{ issue(ref: "RIG-1") {' + "links { target {" * depth + "id" + "}}" * depth + "}}"


BOMB = "{ ...f0 } fragment f30 on Query { scopes { repo } }" + "".join(
    f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(30)
)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        pytest.param("{ scopes { repo } }" + " " * 100_000, "larger than 100 kB", id="size"),
        pytest.param(nested(6), "deeper than 12", id="depth"),
        pytest.param("{a" * 4000 + "}" * 4000, "nested too deeply", id="depth past the parser's"),
        pytest.param(
            "{" + " ".join(f"a{n}: __typename" for n in range(101)) + "}", "100 aliases", id="alias"
        ),
        pytest.param(BOMB, "more than 3,000 fields", id="fragments that double"),
        pytest.param("{" + "__typename " * 2000 + "}", "too often", id="one field repeated"),
        pytest.param("{ ...a } fragment a on Query { ...a }", "within itself", id="a cycle"),
        pytest.param("{ issues(first: 251) { totalCount } }", "from 1 to 250", id="first, high"),
        pytest.param("{ issues(first: 0) { totalCount } }", "from 1 to 250", id="first, low"),
        pytest.param('{ issues(after: "x") { totalCount } }', "not a cursor", id="a cursor"),
        pytest.param(
            "{" + "".join(f"a{n}: board {{ ...b }}" for n in range(21)) + "}"
            "fragment b on Board { lanes { issues(first: 250) { nodes { id } } } }",
            "more than 25,000 objects",
            id="total nodes",
        ),
        pytest.param(
            '{ issues(filter: {labels: ["\\u0000"]}) { totalCount } }', "refused", id="NUL"
        ),
    ],
)
async def test_a_request_past_a_limit_is_refused_with_the_limit(rig, query, message):
    assert message in (await rig.post(query))["errors"][0]["message"]


async def test_requests_at_the_limits_and_introspection_are_served(rig):
    await rig.query(nested(5))
    await rig.query("{" + " ".join(f"a{n}: __typename" for n in range(100)) + "}")
    await rig.query("{ issues(first: 250) { totalCount } }")
    graphql.build_client_schema(await rig.query(graphql.get_introspection_query()))


@pytest.mark.parametrize(
    ("body", "status"),
    [
        pytest.param(b" " * 2_000_000, 413, id="too large"),
        pytest.param(b"{", 400, id="cut short"),
        pytest.param(b"[" * 500_000, 400, id="nested without end"),
        pytest.param(b"\xff\xfe", 400, id="not UTF-8"),
    ],
)
async def test_a_bad_graphql_body(rig, body, status):
    headers = {"Content-Type": "application/json"}
    async with rig.session.post(f"{rig.url}/graphql", data=body, headers=headers) as response:
        assert (response.status, list(await response.json())[-1]) == (status, "errors")


async def test_a_webhook_body_past_25_mb_is_refused_however_it_is_sent(rig, linear):
    async def endless():
        for _ in range(30):
            yield b" " * 2**20

    packed = {"data": gzip.compress(b" " * 60 * 2**20, 1), "headers": {"Content-Encoding": "gzip"}}
    for request in ({"data": endless()}, packed):
        async with rig.session.post(linear.webhook_url, **request) as response:
            assert response.status == 413


async def test_a_signed_body_that_is_malformed_is_answered_400(rig, linear):
    assert await linear.send(linear.signed({"type": "Issue", "action": "update", "data": 7})) == 400
    assert await rig.query("{ deliveries { result } }") == {"deliveries": [{"result": "MALFORMED"}]}


async def test_a_statement_that_runs_too_long_is_given_up(store):
    async with store.snapshot() as tx:
        assert await tx.value("SHOW statement_timeout") == STATEMENT_TIMEOUT
        await tx.rows("SET LOCAL statement_timeout = 1")
        with pytest.raises(Refused, match="gave up"):
            await tx.rows("SELECT pg_sleep(60)")


async def test_what_only_grows_is_pruned(rig, linear, monkeypatch):
    for name in ("RUNS_KEPT", "DELIVERIES_KEPT", "LOG_ENTRIES_KEPT"):
        monkeypatch.setattr(retention, name, 2)
    monkeypatch.setattr(retention, "TOMBSTONES_KEPT_FOR", timedelta())
    for _ in range(5):
        id = linear.create_issue("RIG")
        await rig.deliver()
    linear.delete_issue(id)
    await rig.deliver()
    await rig.laneway.upkeep()
    tables = ("run", "delivery", "change", "tombstone")
    assert [len(await rig.sql(f"SELECT FROM {table}")) for table in tables] == [2, 2, 2, 0]
    assert len(await rig.board()) == 4
