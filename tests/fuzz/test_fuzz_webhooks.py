"""Whatever a delivery holds, it is parsed or refused with a reason."""

import asyncio
import hmac
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from multidict import CIMultiDict

from fixtures.forge import ForgeSimulator
from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from ingest.errors import BadSignature, Malformed
from model.webhooks.delivery import ItemHint
from tests.fuzz.strategies import JSON, MEGABYTE, damaged, megabyte_of, places_in, replaced, soup
from tests.gitea.organisation import GiteaOrganisation
from tests.rig import settings_of

SIMULATORS = {
    kind.name: kind for kind in (LinearSimulator, GitHubSimulator, GitLabSimulator, JiraSimulator)
}
every_provider = pytest.mark.parametrize("hook", [*SIMULATORS, "gitea"], indirect=True)

WRONG = [None, True, -1, 10**30, float("nan"), "", "a\x00\ud800", [], [None, {}], {}, {"id": {}}]
HOSTILE = {
    "open lists": megabyte_of("["),
    "open objects": megabyte_of('{"a":'),
    "a number": f'{{"id": {megabyte_of("9")}}}',
    "escapes": f'["{megabyte_of(chr(92) + "ud800")}"]',
    "a form": "payload=" + megabyte_of("%%7"),
}


class Hook:
    """A provider's parser, and one genuine delivery of each shape."""

    def __init__(self, simulator):
        self.simulator = simulator
        self.plugin, self.settings = settings_of(simulator)
        _do_everything(simulator)
        parsed = [(CIMultiDict(each.headers), json.loads(each.body)) for each in simulator.outbox]
        self.samples = list({tuple(places_in(p)): (h, p) for h, p in parsed}.values())

    def parse(self, headers, body):
        """None where it is refused."""
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        try:
            delivery = self.plugin.parse(self.settings, headers, body)
        except Malformed as error:
            refusal = str(error)
        else:
            assert b"\\u0000" not in orjson.dumps(asdict(delivery)), "PostgreSQL cannot hold it"
            for handle in (hint.handle for hint in delivery.hints if isinstance(hint, ItemHint)):
                assert handle.provider_id or handle.key
                assert not handle.key or 0 < handle.key.number < 2**31
            return delivery
        assert 0 < len(refusal) < 300
        return None

    def verify(self, headers, body):
        self.plugin.verify(self.simulator.webhook_secret, headers, body, self.simulator.now())


@pytest.fixture(scope="module")
def hook(request):
    if request.param in SIMULATORS:
        simulator = SIMULATORS[request.param]()
        simulator.url = "http://provider.example"
        return Hook(simulator)

    async def record(server):
        async with GiteaOrganisation(server) as gitea:
            return Hook(gitea)

    server = request.getfixturevalue("gitea_server")
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, record(server)).result()


def _do_everything(simulator):
    here, there, _ = simulator.scope_names
    for scope in (here, there):
        simulator.add_scope(scope)
    one, other = (simulator.create_issue(here, labels=["bug"]) for _ in range(2))
    if isinstance(simulator, ForgeSimulator):
        for fork in (False, True):
            simulator.set_checks(pull := simulator.open_pull(here, fork=fork), "success")
        simulator.set_unresolved_threads(pull, 1)
    match simulator:
        case LinearSimulator():
            simulator.attach(one, "https://github.com/acme/web/pull/1")
            simulator.rename_label("bug", "defect")
        case GitHubSimulator():
            simulator.block(one, other)
            simulator.rename_label(here, "bug", "defect")
            simulator.run_check(pull, "lint", "success", workflow=None)
            simulator.link_back(pull, "https://linear.app/acme/issue/RIG-1")
        case JiraSimulator():
            simulator.link(one, "Blocks", other)
    simulator.delete_issue(simulator.move_issue(one, there) if simulator.moves_issues else one)


@every_provider
def test_each_field_with_each_wrong_type(hook):
    assert all(hook.parse(headers, payload) for headers, payload in hook.samples)
    refused = {
        hook.parse(headers, replaced(payload, place, wrong)) is None
        for headers, payload in hook.samples
        for place in places_in(payload)
        for wrong in WRONG
    }
    assert refused == {True, False}


@every_provider
@given(st.data())
def test_any_damage_under_any_events_name(hook, data):
    headers, payloads = zip(*hook.samples, strict=True)
    hook.parse(data.draw(st.sampled_from(headers)), data.draw(damaged(payloads)))


@every_provider
@settings(max_examples=50)
@given(st.integers(0, 2000), st.integers(0, 50), st.binary(max_size=8))
def test_any_bytes_spliced_in(hook, start, length, noise):
    headers, payload = hook.samples[-1]
    body = json.dumps(payload).encode()
    start %= len(body)
    hook.parse(headers, body[:start] + noise + body[start + length :])


@every_provider
@settings(max_examples=50)
@given(soup(["sha256=", "v1,", " ", "=", "0", "9" * 400, "-", "\udcff", "é"], most=6))
def test_no_made_up_signature_passes(hook, text):
    genuine = hook.simulator.outbox[-1]
    with pytest.raises(BadSignature):
        hook.verify(CIMultiDict(dict.fromkeys(genuine.headers, text)), genuine.body)


@pytest.mark.parametrize("hook", ["linear"], indirect=True)
@given(JSON)
def test_linear_accepts_no_made_up_timestamp(hook, sent):
    body = json.dumps({"type": "Issue", "webhookTimestamp": sent}).encode()
    signature = hmac.new(hook.simulator.webhook_secret.encode(), body, "sha256").hexdigest()
    with pytest.raises((BadSignature, Malformed)):
        hook.verify({"Linear-Signature": signature}, body)


@every_provider
@pytest.mark.parametrize("body", HOSTILE.values(), ids=HOSTILE)
def test_a_hostile_megabyte_is_refused(hook, body):
    assert hook.parse(hook.samples[0][0], body.encode()) is None


@every_provider
def test_a_megabyte_in_any_field_of_text_is_read_to_its_end(hook):
    long = "a/" * (MEGABYTE // 2)
    fields = {
        place[-2:]: (headers, replaced(payload, place, long))
        for headers, payload in hook.samples
        for place in places_in(payload)
    }
    assert sum(bool(hook.parse(headers, payload)) for headers, payload in fields.values())
