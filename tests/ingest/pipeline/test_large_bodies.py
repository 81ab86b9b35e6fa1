"""A batch of large bodies must not keep the server from answering."""

import asyncio
import cProfile
import pstats

import pytest

from fixtures.github import GitHubSimulator
from fixtures.jira import JiraSimulator
from ingest.one_pass import OnePass
from ingest.pipeline import write_nodes
from ingest.providers.jira import translate
from ingest.providers.jira.markup import to_markdown
from model.items.keys import Key, Reference
from model.items.references import ItemUrls
from model.items.words import words_in
from model.links import link_grammar
from model.links.link import Relation

LINE = (
    "2026-01-31 12:00:{n:02} [worker-{n}] ERROR com.acme.sync_job - request_id=a1-{n} failed:"
    " retry (attempt {n}) at /srv/app/main.py:{n}\n"
)


def log_of(lines):
    return "".join(LINE.format(n=n) for n in range(lines))


def probe_during(monkeypatch, module, name, rig):
    """Make that function wait for a health check and a delivery. Return their statuses."""
    loop, work, statuses = asyncio.get_running_loop(), getattr(module, name), []

    async def probe():
        async with rig.session.get(f"{rig.url}/healthz") as response:
            return [response.status, *await rig.simulator.deliver()]

    def waiting(*arguments):
        if not statuses:
            statuses.append("no answer")
            statuses[:] = asyncio.run_coroutine_threadsafe(probe(), loop).result(timeout=20)
        return work(*arguments)

    monkeypatch.setattr(module, name, waiting)
    return statuses


@pytest.mark.parametrize(
    ("module", "name"), [(translate, "to_markdown"), (write_nodes, "searchable")]
)
async def test_the_server_answers_while_a_jira_log_is_worked_on(rig_for, monkeypatch, module, name):
    rig = await rig_for(jira := JiraSimulator(data_center=True))
    await rig.sync()
    id = jira.create_issue(jira.scope_names[0], body=log_of(250))
    statuses = probe_during(monkeypatch, module, name, rig)
    await OnePass(rig.worker).sync()
    assert statuses == [200, 200]
    found = await rig.query('{ issues(filter: {search: "worker 249"}) { nodes { key } } }')
    assert found["issues"]["nodes"] == [{"key": jira.key_of(id)}]


async def test_the_server_answers_while_a_node_reads_links(rig_for, monkeypatch):
    rig = await rig_for(github := GitHubSimulator())
    await rig.sync()
    github.open_pull("acme/web", body=log_of(250))
    statuses = probe_during(monkeypatch, link_grammar, "text_links", rig)
    await OnePass(rig.worker).sync()
    assert set(statuses) == {200}


@pytest.mark.parametrize("lines", [250, 2000])
def test_a_line_of_a_log_takes_few_calls_to_convert(lines):
    log = log_of(lines)
    with cProfile.Profile() as profile:
        to_markdown(log)
    assert pstats.Stats(profile).total_calls < 200 * lines


def test_a_magic_word_means_the_same_wherever_it_is_in_a_long_body():
    own = Reference(Key("acme/web", "#", 1), "github.com")
    for before in range(9_950, 10_010):
        body = "." * before + " does not fix RIG-1, prefixes RIG-2, fixes RIG-3"
        links = link_grammar.text_links("", body + "." * 15_000, own, ItemUrls())
        assert [(str(each.other.key), each.relation) for each in links] == [
            ("RIG-3", Relation.CLOSES)
        ]


def test_a_long_text_has_the_words_of_a_short_one():
    assert words_in("Crème brûlée 東京 " * 5000) == ["creme", "brulee", "東", "京"]
