"""The GraphQL over HTTP working group's own audit runs against a real server."""

import json
from collections import Counter
from pathlib import Path

from tests.process import laneway

AUDIT = ("node", Path(__file__).with_name("http_audit.js"))
# Each wants 400 for a malformed parameter under `Accept: */*`, where clients rely on 200.
LEFT_OUT = {
    *("LKJ0", "LKJ1", "LKJ2", "LKJ3", "8764", "3E3A"),  # `query` is absent or not a string.
    *("6C00", "6C01", "6C02", "6C03"),  # `operationName` is not a string.
    *("4760", "4761", "4762", "4763"),  # `variables` is not an object.
    *("58B0", "58B1", "58B2", "58B3"),  # `extensions` is not an object.
}


async def audit(rig, *accept):
    finished = await laneway(f"{rig.url}/graphql", *accept, program=AUDIT)
    assert finished.code == 0, finished.err
    return json.loads(finished.out)


def level_of(result):
    return result["name"].split()[0]


async def test_every_must_and_should_passes_and_every_may_that_breaks_no_client(rig):
    results = await audit(rig)
    failed = [each for each in results if each["status"] != "ok"]
    assert [each for each in failed if each["id"] not in LEFT_OUT] == []
    assert {each["id"] for each in failed} == LEFT_OUT
    passed = Counter(level_of(each) for each in results if each["status"] == "ok")
    assert passed == {"MUST": 13, "SHOULD": 23, "MAY": 7}


async def test_every_may_passes_for_a_client_that_asks_for_the_standard_media_type(rig):
    results = await audit(rig, "application/graphql-response+json")
    assert [each["status"] for each in results if level_of(each) == "MAY"] == ["ok"] * 25
