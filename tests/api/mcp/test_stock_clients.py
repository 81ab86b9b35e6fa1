"""The SDKs' own clients, and the protocol's conformance suite."""

import json
import shutil
from pathlib import Path

import pytest

from model.access.roles import Role
from model.services.access import create_token
from tests.api.mcp.clients import READS, WRITES, marked, over_http, over_stdio
from tests.process import laneway as run
from tests.support import ROOT, published

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")

PASSED = {"server-initialize", "ping", "tools-list", "dns-rebinding-protection"}
LEFT_OUT = {
    "it calls a tool that only the suite's own example server has": [
        *("tools-call-simple-text", "tools-call-image", "tools-call-audio", "tools-call-error"),
        *("tools-call-embedded-resource", "tools-call-mixed-content", "tools-call-with-logging"),
        *("tools-call-with-progress", "tools-call-sampling", "tools-call-elicitation"),
        *("elicitation-sep1034-defaults", "elicitation-sep1330-enums", "json-schema-2020-12"),
    ],
    "Laneway keeps no session, and so no stream": [
        *("server-sse-polling", "server-sse-multiple-streams"),
    ],
    "Laneway offers no logging or completion": ["logging-set-level", "completion-complete"],
    "Laneway offers no resources": [
        *("resources-list", "resources-read-text", "resources-read-binary"),
        *("resources-templates-read", "resources-subscribe", "resources-unsubscribe"),
    ],
    "Laneway offers no prompts": [
        *("prompts-list", "prompts-get-simple", "prompts-get-with-args"),
        *("prompts-get-embedded-resource", "prompts-get-with-image"),
    ],
}
CALLS = {
    "get_item": {"ref": "RIG-1"},
    "search_items": {"query": "pump"},
    "list_attention": {},
    "explain_item": {"ref": "RIG-1"},
    "get_figures": {"team": "RIG"},
    "list_changes": {"ref": "RIG-1"},
    "wait_for_item": {"ref": "RIG-1", "until": ["IN_PROGRESS"]},
    "move_issue": {"ref": "RIG-1", "lane": "BLOCKED"},
    "assign_issue": {"ref": "RIG-1", "person": "nobody"},
    "comment_on_issue": {"ref": "RIG-1", "body": "On it"},
}


@pytest.fixture
async def token(rig, linear, github):
    linear.create_issue("RIG", title="Fix the pump", assignee="lee", progress="started")
    github.request_review(github.open_pull("acme/web", body="Fixes RIG-1", author="lee"), "dana")
    await rig.sync()
    return await create_token(rig.store, "dana", Role.MEMBER, "github:dana")


def check_answers(answers):
    assert list(answers) == READS + WRITES
    assert answers["get_item"]["title"] == marked("Fix the pump")
    assert [each["key"] for each in answers["search_items"]["issues"]["items"]] == ["RIG-1"]
    assert answers["list_attention"]["waiting"][0]["reason"] == "REVIEW_REQUESTED"
    assert {"lane", "team"} <= {each["topic"] for each in answers["explain_item"]["findings"]}
    assert answers["get_figures"]["flow"][0]["work_in_progress"] == 1
    assert answers["list_changes"]["changes"][0]["kind"] == "OPENED"
    assert answers["wait_for_item"]["outcome"] == "REACHED"
    queued = [each["kind"] for each in answers["comment_on_issue"]["writes"]]
    assert queued == ["MOVE", "ASSIGN", "COMMENT"]


@pytest.mark.parametrize("connect", [over_http, over_stdio])
@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_the_python_client_uses_every_tool(rig, token, connect, mode, version):
    async with connect(rig.url, token, mode) as tools:
        assert tools.client.protocol_version == version
        assert "<untrusted>" in tools.client.instructions
        listed = (await tools.client.list_tools()).tools
        check_answers(
            {each.name: await tools.call(each.name, **CALLS[each.name]) for each in listed}
        )
    assert [each.name for each in listed if each.annotations.read_only_hint] == READS
    assert [each.name for each in listed if not each.annotations.idempotent_hint] == WRITES[2:]
    assert "$ref" not in json.dumps([(each.input_schema, each.output_schema) for each in listed])


@needs_node
async def test_the_typescript_client_uses_every_tool(rig, token):
    script = Path(__file__).with_name("typescript_client.js")
    environment = {"LANEWAY_TOKEN": token}
    done = await run(script, f"{rig.url}/mcp", json.dumps(CALLS), program=["node"], env=environment)
    assert done.code == 0, done.err
    check_answers(json.loads(done.out))


@needs_node
async def test_the_conformance_suite_passes_for_what_is_offered(rig, tmp_path):
    suite = published("@modelcontextprotocol/conformance/dist/index.js")
    arguments = ("server", "--url", f"{rig.url}/mcp", "--suite", "all", "--output-dir", tmp_path)
    done = await run(suite, *arguments, program=["node"], cwd=ROOT)
    # A folder is named "server-", the scenario, and a time of 24 characters.
    statuses = {
        each.parent.name[7:-25]: {check["status"] for check in json.loads(each.read_text())}
        for each in tmp_path.glob("*/checks.json")
    }
    left_out = {name for names in LEFT_OUT.values() for name in names}
    assert statuses.keys() == PASSED | left_out, done.err
    assert {name: statuses[name] for name in PASSED} == {name: {"SUCCESS"} for name in PASSED}
