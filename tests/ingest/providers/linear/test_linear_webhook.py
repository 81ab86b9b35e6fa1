import json
from datetime import timedelta

import pytest

from ingest.errors import BadSignature, Malformed
from ingest.providers.linear import PLUGIN
from ingest.transport.json_fields import moment
from ingest.webhooks.signature import hex_hmac
from model.errors import Refused
from model.items.keys import Handle, Key, ScopeName
from model.webhooks.delivery import CommentHint, CycleHint, ItemHint, LabelHint, ProjectHint
from tests.support import shared

ACCOUNT = PLUGIN.settings_type()
TEAM = "0d9e46fb-bf4a-4d7b-9bb0-d5928d8b1c9f"
FIRST, TENTH = "ee4d5612-0752-441a-95cd-2a0de56689d3", "4ceeeecb-3442-4972-b27a-4ac7198d4eac"
HINTS = {
    "AttachmentCreated": ItemHint(Handle(FIRST)),
    "AttachmentUpdated": ItemHint(Handle(FIRST)),
    "AttachmentRemoved": ItemHint(Handle(FIRST)),
    "CommentCreated": CommentHint(FIRST),
    "CommentUpdated": CommentHint(FIRST),
    "CycleUpdated": CycleHint("Cycle 2", ScopeName("", TEAM)),
    "CycleRemoved": CycleHint("Cycle 2", ScopeName("", TEAM)),
    "ProjectRemoved": ProjectHint("708440e6-648c-40f9-be87-9e00bbd8d1ec"),
    "IssueCreated": ItemHint(Handle(TENTH, Key("TRI", "-", 10), TEAM)),
    "IssueUpdated": ItemHint(Handle(FIRST, Key("TRI", "-", 1), TEAM)),
    "IssueRemoved": ItemHint(Handle(TENTH, Key("TRI", "-", 10), TEAM)),
    "IssueLabelUpdated": LabelHint("Give You Up"),
    "IssueLabelRemoved": LabelHint("Let You Down"),
}


def test_every_real_delivery_is_accepted_and_names_what_it_should():
    found = {}
    for path in shared("samples/linear").iterdir():
        body = path.read_bytes()
        payload = json.loads(body)
        headers = {"Linear-Signature": hex_hmac("secret", body)}
        PLUGIN.verify("secret", headers, body, moment(payload["createdAt"]))
        delivery = PLUGIN.parse(ACCOUNT, headers, body)
        assert delivery.event == f"{payload['type']}.{payload['action']}"
        found |= dict.fromkeys([path.stem] if delivery.hints else [], delivery.hints)
    assert found == {name: (hint,) for name, hint in HINTS.items()}


def test_a_retry_hours_later_is_taken_and_a_replay_days_later_is_not(linear):
    delivery = linear.signed({"type": "Issue"})
    signed = (linear.webhook_secret, delivery.headers, delivery.body)
    PLUGIN.verify(*signed, linear.now() + timedelta(hours=7))
    with pytest.raises(BadSignature, match="more than a day"):
        PLUGIN.verify(*signed, linear.now() + timedelta(days=2))


@pytest.mark.parametrize("body", [b"", b"[]", b"{}", b'{"type": "Issue", "data": null}'])
def test_a_body_that_is_not_linears_is_malformed(body):
    with pytest.raises(Malformed):
        PLUGIN.parse(ACCOUNT, {}, body)


@pytest.mark.parametrize(
    "payload",
    [
        pytest.param({"type": "Comment", "data": {"issueId": None}}, id="a project's comment"),
        pytest.param(
            {"type": "IssueLabel", "action": "update", "updatedFrom": {"lastAppliedAt": None}},
            id="a label was applied",
        ),
        pytest.param(
            {"type": "Cycle", "action": "update", "data": {}, "updatedFrom": {"scopeHistory": []}},
            id="a cycle made progress",
        ),
        pytest.param({"type": "Project", "action": "remove", "data": []}, id="no project"),
        pytest.param({"type": "BrandNew"}, id="an unknown type"),
    ],
)
def test_what_changes_no_card_asks_for_nothing(payload):
    assert PLUGIN.parse(ACCOUNT, {}, json.dumps(payload).encode()).hints == ()


@pytest.mark.parametrize(
    "entry", [" rig", "https://linear.app/acme/team/RIG/active", "linear.app/acme/issue/rig-7/seal"]
)
def test_a_team_is_named_by_its_key_or_an_address(entry):
    assert PLUGIN.parse_scope(entry, ACCOUNT) == "RIG"


@pytest.mark.parametrize("entry", ["601f", "https://linear.app/acme/issue/601F-7/seal"])
def test_a_key_may_start_with_a_digit(entry):
    assert PLUGIN.parse_scope(entry, ACCOUNT) == "601F"


@pytest.mark.parametrize("entry", ["", "RIG_2", "Rig Team", "acme/rig"])
def test_anything_else_is_refused_with_an_example(entry):
    with pytest.raises(Refused, match="such as RIG"):
        PLUGIN.parse_scope(entry, ACCOUNT)
