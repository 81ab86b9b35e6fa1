"""Pages that are put together from cached cards equal plain ones, whatever has changed."""

import asyncio
import json
from random import Random
from uuid import UUID, uuid4

import pytest

from api import card_cache
from api.card_cache import CardCache
from api.context import Context
from api.execution import card_warmer
from api.execution.executor import Executor
from api.execution.operation import prepare
from api.routes.app_state import DEPENDENCIES
from api.schema import schema
from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from model.access.roles import Grant, Role
from model.store.access import tenants
from model.store.board import log

ISSUE = """id key title erased state movedLocally labels team { key name } cycle { name current }
  project { name } parent { key title } progress { done total } blockedBy { key state }
  writes { kind status text } job { status result } pullRequests { key title checks lane }"""
PULL = "key title lane checks team { name } issues { key title state }"
# The log does not name an item when these change, so they must not be cached.
FURTHER = (
    "key pullRequests { issues { title } } parent { progress { done } } team { members { name } }"
)
EVERY_STATE = "[BACKLOG, TODO, QUEUED, BLOCKED, IN_PROGRESS, IN_REVIEW, DONE, ARCHIVED]"
TEAM = """mutation {
  createTeam(key: "RIG", name: "Rig") { id }
  addFallback(scopeType: ISSUE_KEY_PREFIX, scopeId: "RIG", team: "RIG", reason: "It is theirs.")
}"""
QUERIES = [
    f"{{ board {{ revision lanes {{ issues(first: 4) {{ nodes {{ {ISSUE} }} }} }} }} }}",
    f"{{ board {{ revision }} issues(states: {EVERY_STATE}) {{ nodes {{ {ISSUE} }} }} }}",
    f"{{ board {{ revision }} issues {{ nodes {{ {FURTHER} }} }} }}",
    f"{{ board {{ revision }} pullRequests {{ nodes {{ {PULL} }} }} }}",
]


class Company:
    """Each method is one kind of change, to an item or to something that its card shows."""

    def __init__(self, rig, random):
        self.rig, self.random, (self.linear, self.github) = rig, random, rig.simulators
        self.issues = [self.linear.create_issue("RIG", progress="started") for _ in range(6)]
        self.pulls = [self.github.open_pull("acme/web", body=self.fixes()) for _ in range(3)]
        for child in self.issues[1:4]:
            self.linear.set_parent(child, self.issues[0])
        self.linear.block(self.issues[4], by=self.issues[1])
        self.is_enabled = True

    def issue(self):
        return self.random.choice(self.issues)

    def key(self):
        return self.linear.key_of(self.issue())

    def fixes(self):
        return f"Fixes {self.key()} and fixes {self.key()}"

    async def edit_issue(self):
        progress = self.random.choice(["todo", "started", "done"])
        self.linear.edit_issue(self.issue(), title=str(self.random.random()), progress=progress)

    async def edit_pull(self):
        pull = self.random.choice(self.pulls)
        self.github.edit_pull(pull, title=str(self.random.random()), body=self.fixes())

    async def check(self):
        outcome = self.random.choice(["success", "failure"])
        self.github.set_checks(self.random.choice(self.pulls), outcome)

    async def change_parent(self):
        self.linear.set_parent(
            self.random.choice(self.issues[2:]), self.random.choice(self.issues[:2])
        )

    async def delete(self):
        self.linear.delete_issue(self.issues.pop())
        self.issues.append(self.linear.create_issue("RIG", progress="started"))

    async def link(self):
        name = self.random.choice(["linkPullRequest", "unlinkPullRequest"])
        pull = self.github.key_of(self.random.choice(self.pulls))
        await self.mutate(f'{name}(pullRequest: "{pull}", issue: "{self.key()}")')

    async def move_locally(self):
        await self.mutate(f'setIssueState(ref: "{self.key()}", state: BLOCKED)')

    async def comment(self):
        await self.mutate(f'commentOnIssue(ref: "{self.key()}", body: "{self.random.random()}")')

    async def rename_team(self):
        await self.mutate(f'editTeam(team: "RIG", name: "{self.random.random()}")')

    async def add_member(self):
        await self.mutate(f'addMember(team: "RIG", identity: "{self.random.random()}@example.com")')

    async def toggle_scope(self):
        self.is_enabled = not self.is_enabled
        enabled = json.dumps(self.is_enabled)
        await self.mutate(f'setScope(provider: GITHUB, repo: "acme/web", enabled: {enabled})')

    async def mutate(self, field):
        """Those about an item may be refused, as when the link is not there."""
        answer = await self.rig.post(f"mutation {{ {field} {{ __typename }} }}")
        assert answer["data"] or "RIG-" in field, answer

    async def change(self, kind):
        await kind(self)
        await self.rig.deliver()


CHANGES = [
    *[Company.edit_issue] * 3,
    *(Company.edit_pull, Company.check, Company.change_parent, Company.delete, Company.link),
    *(Company.move_locally, Company.comment, Company.rename_team, Company.add_member),
    *[Company.toggle_scope] * 2,
]


@pytest.mark.parametrize("seed", [1, 2])
async def test_cached_cards_equal_plain_ones_for_every_tenant_and_viewer(rig_for, database, seed):
    random, compared = Random(seed), 0
    await tenants.create(database, "acme")
    both = [
        Company(await rig_for(LinearSimulator(), GitHubSimulator(), tenant=name), Random(seed + n))
        for n, name in enumerate(("default", "acme"))
    ]
    ours, other = both
    await ours.rig.query(TEAM)
    for company in both:
        await company.rig.sync()
    assert (await ours.rig.issue("RIG-1", "team { key }"))["team"]
    dependencies = both[0].rig.laneway.application()[DEPENDENCIES]
    executor = Executor(dependencies)

    async def compare(company, query):
        nonlocal compared
        grant = Grant(company.rig.store.tenant_id, random.choice([Role.READ, Role.ADMIN]))
        quick = json.loads(await executor.execute(prepare({"query": query}, grant.role), grant))
        async with Context(dependencies, executor.log_followers, grant) as context:
            plain = await schema.execute(query, None, context)
        assert not plain.errors
        if quick["data"]["board"]["revision"] == plain.data["board"]["revision"]:
            assert json.dumps(quick) == json.dumps({"data": plain.data})
            compared += 1

    for kind in random.sample(CHANGES, len(CHANGES)):
        meanwhile = (compare(random.choice(both), each) for each in random.sample(QUERIES, 2))
        await asyncio.gather(ours.change(kind), other.change(Company.edit_issue), *meanwhile)
        for query in QUERIES:
            await compare(ours, query)
        await compare(other, QUERIES[0])
    await executor.warmer.stop()
    assert compared >= len(CHANGES) * len(QUERIES)
    assert executor.card_cache.bytes


@pytest.fixture
async def read(rig, linear):
    """Returns how many items a query of the started issues had to read whole."""
    for number in range(7):
        linear.create_issue("RIG", progress="started", labels=[f"label-{number}"])
    await rig.sync()
    executor = Executor(rig.laneway.application()[DEPENDENCIES])
    grant, loaded = Grant(rig.store.tenant_id, Role.READ), []
    query = """query($filter: ItemFilter) {
      board(filter: $filter) { lane(state: IN_PROGRESS) { issues { nodes { key title } } } }
    }"""

    async def read(*labels):
        loaded.clear()
        request = prepare({"query": query, "variables": {"filter": {"labels": labels}}}, grant.role)
        await executor.execute(request, grant)
        return len(loaded)

    async def by_id(tx, ids, kind=None, by_id=log.listings.by_id):
        loaded.extend(ids)
        return await by_id(tx, ids, kind)

    read.executor = executor
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(log.listings, "by_id", by_id)
        yield read
    await executor.warmer.stop()


async def test_a_change_has_one_card_read_again_and_a_new_filter_none(rig, linear, read):
    assert await read() == 7
    linear.edit_issue(next(iter(linear.workspace.issues)), title="Another")
    await rig.deliver()
    assert await read() == 1
    assert await read("label-3") == 0


async def test_a_lane_that_is_much_read_is_cached_whole(read, monkeypatch):
    monkeypatch.setattr(card_warmer, "CARDS_AT_ONCE", 2)
    for turn in range(card_warmer.AFTER_READS):
        assert not read.executor.warmer.tasks
        await read("label-0", f"other-{turn}")
    await asyncio.gather(*read.executor.warmer.tasks)
    assert await read() == 0


async def test_warming_stops_short_of_a_full_cache(read, monkeypatch):
    monkeypatch.setattr(card_warmer, "CARDS_AT_ONCE", 1)
    monkeypatch.setattr(card_warmer, "AFTER_READS", 2)
    await read("label-0")
    monkeypatch.setattr(card_cache, "MOST_BYTES", 4 * read.executor.card_cache.bytes)
    await read("label-0", "other")
    await asyncio.gather(*read.executor.warmer.tasks)
    assert await read("label-0", "another") == 0
    assert await read() == 3


TENANT, ITEM, OTHER = UUID(int=1), UUID(int=2), UUID(int=3)


@pytest.fixture
def advance(monkeypatch):
    async def advance(cache, since, revision, changed, stamp=None):
        async def changed_items(*_):
            return log.Position(revision, stamp), changed

        monkeypatch.setattr(log, "changed_items", changed_items)
        await cache.catch_up(None, TENANT, since and log.Position(since, None))

    return advance


async def test_an_older_snapshot_neither_gets_nor_leaves_a_card_of_another_revision(advance):
    cache = CardCache()
    await advance(cache, None, 10, None)
    cache.put(TENANT, 10, b"s", {ITEM: b"old", OTHER: b"other"})
    await advance(cache, 10, 30, [ITEM])
    await advance(cache, 10, 20, [])
    cache.put(TENANT, 20, b"s", {ITEM: b"old"})
    assert cache.get(TENANT, 30, b"s", [ITEM, OTHER]) == [None, b"other"]
    cache.put(TENANT, 30, b"s", {ITEM: b"new"})
    assert cache.get(TENANT, 20, b"s", [ITEM, OTHER]) == [None, b"other"]
    assert cache.get(uuid4(), 30, b"s", [ITEM]) == [None]


async def test_nothing_outlives_a_restore_of_the_database(advance):
    cache = CardCache()
    await advance(cache, None, 30, None)
    cache.put(TENANT, 30, b"s", {ITEM: b"lost"})
    await advance(cache, 30, 10, None)
    await advance(cache, 10, 40, [])
    assert cache.get(TENANT, 40, b"s", [ITEM]) == [None]
    assert cache.bytes == 0


async def test_it_is_bounded_and_the_least_used_selection_gives_way(advance, monkeypatch):
    monkeypatch.setattr(card_cache, "MOST_BYTES", 35_000)
    cache, large = CardCache(), b"x" * 10_000
    await advance(cache, None, 1, None)
    for selection in (b"a", b"b", b"c"):
        cache.put(TENANT, 1, selection, {ITEM: large})
    cache.get(TENANT, 1, b"a", [ITEM])
    cache.put(TENANT, 1, b"d", {ITEM: large})
    kept = [each for each in (b"a", b"b", b"c", b"d") if cache.get(TENANT, 1, each, [ITEM])[0]]
    assert kept == [b"a", b"c", b"d"]
    for number in range(3 * card_cache.MOST_SELECTIONS):
        cache.put(TENANT, 1, b"%d" % number, {})
    assert len(cache._selections) == card_cache.MOST_SELECTIONS
