"""Each shortcut gives what plain execution gives: across tenants, and while the board changes."""

import asyncio
import json
import re
from collections import Counter
from contextlib import aclosing
from datetime import timedelta
from functools import partial
from itertools import product
from random import Random
from types import SimpleNamespace
from uuid import UUID

import graphql
import pytest

from api.batcher import Batcher
from api.context import Context
from api.execution import events, response_cache
from api.execution.executor import Executor
from api.execution.graphql_internals import SCHEMA
from api.execution.operation import prepare
from api.execution.response_cache import ResponseCache
from api.live.log_follower import LogFollowers
from api.routes.app_state import DEPENDENCIES
from api.schema import schema
from api.schema.board.groups import Grouping
from api.schema.board.subscriptions import Subscription
from api.schema.filters import ItemFilter
from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from model.access.roles import Grant, Role
from model.items.keys import Kind
from model.store.access import tenants
from model.store.board import facet_counts, listings, pages, search
from model.store.board.listings import Listing
from model.store.board.pages import PageRequest
from model.store.board.selection import Selection
from model.store.db.database import Store
from tests.subscriber import connected

FIELDS = [
    *("key", "title", "name: title", "__typename", "state", "labels", "priority", "updatedAt"),
    *("body", "number", "assignees { name }", "agent { agent }", "tracker { status id }"),
    *("moves { from to }", "url @include(if: $more)", "... on WorkItem { host }", "sortKey"),
    "inLaneSince dueDate cycle { name } project { name } parent { key } writes { id }",
    "pullRequests { key checks lane title issues { key title } }",
    "backlinks { origin target { key title ... on PullRequest { draft } } }",
]
FILTERS = [None, {"labels": ["a"]}, {"repos": ["OPS"]}, {"search": "red"}, {"without": ["LABEL"]}]
COUNTS = "counts { backlog todo inProgress done }"
OWNED = "<!-- compass:owner v1 agent=atlas owner=dana session=s-1 -->\n"
PROGRESS = ["backlog", "todo", "started", "done"]


def board_query(random, directives):
    """Plans are kept from one request to the next only for a document without directives."""
    fields = " ".join(random.sample(FIELDS, random.randint(2, 9)))
    query = f"""query($filter: ItemFilter, $more: Boolean!) {{ board(filter: $filter) {{
      revision counts {{ todo active done backlog @skip(if: $more) }}
      lanes {{ count issues(first: 5) {{ nodes {{ id {fields} }} pageInfo {{ endCursor }} }} }}
    }} }}"""
    return query if directives else re.sub(r"@\w+\(if: \$more\)|, \$more: Boolean!", "", query)


class Tenant:
    def __init__(self, rig, random):
        self.rig, self.random, self.issues, self.pulls = rig, random, [], []
        self.grant = Grant(rig.worker.context.connection.tenant_id, Role.READ)

    async def change(self):
        random, (linear, github) = self.random, self.rig.simulators
        for _ in range(3):
            fields = {
                "body": random.choice(["", OWNED]),
                "title": random.choice(["red", "green"]) + str(random.random()),
                "progress": random.choice(PROGRESS),
                "labels": random.sample("ab", random.randint(0, 2)),
                "assignee": random.choice([None, "dana", "omar"]),
            }
            if len(self.issues) < 6 or random.random() < 0.2:
                self.issues.append(linear.create_issue(random.choice(["RIG", "OPS"]), **fields))
            else:
                linear.edit_issue(random.choice(self.issues), **fields)
        closing = f"Fixes {linear.key_of(random.choice(self.issues))}"
        if len(self.pulls) < 3:
            self.pulls.append(github.open_pull("acme/web", body=closing))
        else:
            github.edit_pull(random.choice(self.pulls), body=closing)
            github.set_checks(random.choice(self.pulls), random.choice(["success", "failure"]))
        await self.rig.deliver()


@pytest.fixture(params=[1, 2])
def seed(request):
    return request.param


@pytest.fixture
async def both(rig_for, database, seed):
    await tenants.create(database, "acme")
    return [
        Tenant(await rig_for(LinearSimulator(), GitHubSimulator(), tenant=name), Random(seed + n))
        for n, name in enumerate(("default", "acme"))
    ]


async def test_cached_and_column_wise_responses_equal_plain_ones(both, seed):
    random = Random(seed)
    dependencies = both[0].rig.laneway.application()[DEPENDENCIES]
    executor, queries = Executor(dependencies), [board_query(random, n % 2) for n in range(4)]
    compared = 0

    async def compare():
        nonlocal compared
        variables = {"filter": random.choice(FILTERS[seed - 1 :: 2]), "more": random.random() < 0.5}
        request = {"query": random.choice(queries), "variables": variables}
        grant = random.choice(both).grant
        quick = json.loads(await executor.execute(prepare(request, Role.READ), grant))["data"]
        async with Context(dependencies, executor.log_followers, grant) as context:
            plain = await schema.execute(request["query"], request["variables"], context)
        assert not plain.errors
        if quick["board"]["revision"] == plain.data["board"]["revision"]:
            assert json.dumps(quick) == json.dumps(plain.data)
            compared += 1

    for _ in range(8):
        await asyncio.gather(*(each.change() for each in both), *(compare() for _ in range(4)))
        for _ in range(8):
            await compare()
    assert compared >= 64
    kept = "SELECT tenant_id, kind, state, repo, cards FROM card_count WHERE cards <> 0"
    counted = "SELECT tenant_id, kind, state, repo, count(*) FROM card GROUP BY 1, 2, 3, 4"
    kept, counted = [await both[0].rig.sql(each) for each in (kept, counted)]
    assert sorted(map(tuple, kept)) == sorted(map(tuple, counted))


async def test_kept_counts_and_narrowed_pages_equal_a_scan(both, database, seed, monkeypatch):
    # Some lanes then have few matches and some many.
    monkeypatch.setattr(facet_counts, "FEW", 2)
    random, narrowed = Random(seed), set()

    async def compare():
        async with Store(database, random.choice(both).grant.tenant_id).snapshot() as tx:
            cards = await tx.rows("SELECT *, team::text AS team_id FROM card ORDER BY item_id")
            cards = [{**card, "team": card["team_id"]} for card in cards]
            for selection in (random_selection(random, cards) for _ in range(10)):
                held = [c for c in cards if selection.kind in (None, c["kind"])]
                held = list(filter(selection.admits, held))
                assert await listings.counts(tx, selection) == Counter(c["state"] for c in held)
                states = random.sample(["BACKLOG", "TODO", "IN_PROGRESS", "DONE"], 2)
                [page] = await pages.read(tx, [PageRequest(Listing(selection, states), 250)])
                wanted = [card["item_id"] for card in held if card["state"] in states]
                assert sorted(page.ids) == wanted
                narrowed.add(((await selection.where(tx, states)).is_narrow, bool(wanted)))

    for _ in range(8):
        await asyncio.gather(*(each.change() for each in both), *(compare() for _ in range(3)))
        await both[0].rig.laneway.upkeep()
    assert narrowed >= {(True, True), (False, True)}
    sets = "SELECT tenant_id, members FROM facet_count WHERE facet = 'labels' AND kind = 'ISSUE'"
    in_use = "SELECT DISTINCT tenant_id, labels FROM card WHERE kind = 'ISSUE'"
    sets, in_use = [await both[0].rig.sql(each) for each in (sets, in_use)]
    assert sorted(map(tuple, sets)) == sorted(map(tuple, in_use))


async def test_each_way_to_search_gives_the_same_lanes_counts_and_groups(both, monkeypatch):
    rig, (linear, _) = both[0].rig, both[0].rig.simulators
    for _ in range(3):
        await asyncio.gather(*(each.change() for each in both))
    parent = linear.create_issue("RIG", title="red")
    linear.set_parent(linear.create_issue("RIG", title="child", progress="started"), parent)
    await rig.deliver()
    query = f"""query($filter: ItemFilter) {{
      board(filter: $filter) {{ {COUNTS} lanes {{ issues {{ nodes {{ title }} }} }} }}
      green: issues(filter: {{search: "green"}}) {{ totalCount nodes {{ title }} }}
      groups(by: LABEL, filter: $filter) {{ value count }}
    }}"""
    answers = []
    for few, sample in ((5000, 1000), (0, 1000), (0, 0)):
        monkeypatch.setattr(search, "FEW", few)
        monkeypatch.setattr(search, "SAMPLE", sample)
        answers.append(await rig.query(f"{query} # {few} {sample}", filter={"search": "red"}))
    assert answers[0] == answers[1] == answers[2]
    titles = {n["title"][:3] for x in answers[0]["board"]["lanes"] for n in x["issues"]["nodes"]}
    assert "chi" in titles <= {"chi", "red"}
    assert {node["title"][:5] for node in answers[0]["green"]["nodes"]} == {"green"}


async def test_kept_groups_and_first_pages_equal_counted_ones(both):
    rig, (linear, _) = both[0].rig, both[0].rig.simulators
    for _ in range(3):
        await asyncio.gather(*(each.change() for each in both))
    now, week = linear.now(), timedelta(days=7)
    for weeks, issue in zip((0, 0, 2), both[0].issues, strict=False):
        start = now + (weeks - 0.5) * week
        linear.set_cycle(issue, linear.add_cycle("RIG", start, start + week, name=f"C{weeks}"))
        linear.set_project(issue, linear.add_project(f"P{weeks}"))
        linear.set_parent(issue, both[0].issues[-1])
    await rig.deliver()
    groups = "query($by: Grouping!, $kind: ItemKind!, $filter: ItemFilter) {"
    groups += " groups(by: $by, kind: $kind, filter: $filter) { value title provider count } }"
    for by, kind in product(Grouping, Kind):
        kept = await rig.query(groups, by=by, kind=kind)
        assert kept["groups"]
        # No card has a type, so this filter keeps them all, and has them counted one by one.
        assert kept == await rig.query(groups, by=by, kind=kind, filter={"without": ["TYPE"]})
    lanes = f"""query($filter: ItemFilter, $first: Int!) {{ board(filter: $filter) {{ {COUNTS}
      lanes {{ issues(first: $first) {{ nodes {{ key }} pageInfo {{ hasNextPage endCursor }} }} }}
    }} }}"""
    two_facets = {"providers": ["LINEAR"], "without": ["TYPE"]}
    for _ in range(pages.USUAL_SIZE + 2):
        linear.create_issue("RIG", progress="started")
    await rig.sync()
    for first in (1, pages.USUAL_SIZE, pages.USUAL_SIZE + 1):
        counted = await rig.query(lanes, filter=two_facets, first=first)
        assert await rig.query(lanes, first=first) == counted


def random_selection(random, cards):
    wanted, without = [], set()
    for column in random.sample(["labels", "assignees", "agent", "team"], random.choice([1, 1, 2])):
        held = [card[column] for card in cards if card[column]]
        values = ["none", *(random.choice(v) if type(v) is list else v for v in held)]
        if column == "team":
            values[0] = str(UUID(int=0))
        if random.random() < 0.2:
            without.add(column)
        else:
            wanted.append((column, frozenset(random.choices(values, k=random.randint(1, 2)))))
    return Selection(random.choice([None, *Kind]), tuple(wanted), frozenset(without))


async def test_batched_events_equal_plain_ones(both, seed, monkeypatch):
    monkeypatch.setattr(events, "MOST_EVENTS_IN_BATCH", 3)
    dependencies, followers = both[0].rig.laneway.application()[DEPENDENCIES], LogFollowers()
    fields = " ".join(Random(seed).sample(FIELDS, 12))
    query = f"""subscription($more: Boolean!) {{ update: lanes {{
      revision counts {{ todo done @skip(if: $more) }} changes {{ from to issue {{ {fields} }} }}
    }} }}"""
    request = prepare({"query": query, "variables": {"more": seed == 1}}, Role.READ)
    batcher = Batcher()

    async def compare(tenant, filter):
        """On what a subscriber that has seen nothing yet is sent."""
        new_context = partial(Context, dependencies, followers, tenant.grant)
        info = SimpleNamespace(context=new_context())
        source = await Subscription.lanes(None, info, filter and ItemFilter(**filter), "0")
        async with aclosing(aiter(source)) as stream:
            event = await anext(stream)
        await together.wait()
        executor = events.EventExecutor(batcher, tenant.grant.tenant_id, request, new_context)
        quick = json.loads(await executor.execute_batched(event, 1))
        plain = await graphql.execute(
            SCHEMA, request.operation.document, event, new_context(), request.variables
        )
        assert not plain.errors
        assert json.dumps(quick) == json.dumps({"data": plain.data})
        return len(plain.data["update"]["changes"])

    for _ in range(4):
        await asyncio.gather(*(each.change() for each in both))
    views = list(product(both, [None, {"labels": ["a", "b"]}, {"search": "r"}, {"repos": ["RIG"]}]))
    together = asyncio.Barrier(len(views))
    assert len(set(await asyncio.gather(*(compare(*view) for view in views)))) > 1


async def test_subscribers_that_share_events_each_end_with_their_own_view(rig_for):
    tenant = Tenant(await rig_for(LinearSimulator(), GitHubSimulator()), Random(3))
    rig, card = tenant.rig, "id title state url @include(if: $more) pullRequests { key checks }"
    declared = "($filter: ItemFilter, $more: Boolean!)"
    follow = f'subscription{declared} {{ lanes(filter: $filter, since: "0") {{'
    follow += f" reset {COUNTS} changes {{ issueId issue {{ {card} }} }} }} }}"
    read = f"query{declared} {{ issues(filter: $filter) {{ nodes {{ {card} }} }} }}"
    views = [{"filter": each, "more": more} for each in FILTERS for more in (False, True)] * 2
    async with connected(rig.url) as client:
        held = {await client.subscribe(follow, **view): {} for view in views}
        for _ in range(8):
            await tenant.change()
        wanted = [(await rig.query(read, **view))["issues"]["nodes"] for view in views]
        boards = f"query($filter: ItemFilter) {{ board(filter: $filter) {{ {COUNTS} }} }}"
        counts = [(await rig.query(boards, **view))["board"]["counts"] for view in views]
        counted = dict.fromkeys(held, dict.fromkeys(counts[0], 0))
        while list(held.values()) != [{each["id"]: each for each in view} for view in wanted]:
            message = await client.message()
            cards, update = held[message["id"]], message["payload"]["data"]["lanes"]
            counted[message["id"]] = update["counts"]
            for change in update["changes"]:
                cards[change["issueId"]] = change["issue"]
                if not change["issue"]:
                    del cards[change["issueId"]]
    assert list(counted.values()) == counts
    assert len({len(view) for view in wanted}) > 1


def test_cached_responses_are_bounded_and_the_least_used_go_first():
    cache, third = ResponseCache(), b"x" * (response_cache.MOST_BYTES // 3)
    for key in "ab":
        cache.put(key, 1, third)
    cache.get("a", 1)
    cache.put("c", 1, third)
    assert [key for key in "abc" if cache.get(key, 1)] == ["a", "c"]
    assert cache.get("a", 2) is None
