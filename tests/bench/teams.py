"""What attribution costs: a full recompute, and one changed donor among few items and many."""

import statistics
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from laneway.migrate import migrate
from model.services.changes import recompute
from model.store.db.database import Database
from tests.bench.figures import Figure, ms
from tests.bench.postgres import tidy, value
from tests.bench.programs import started
from tests.process import LANEWAY
from tests.rig import open_rig

BORROWERS = 3
ROUNDS = 20
TEAMS, MEMBERS = 50, 10

# Half are Linear issues and half pull requests, each of which closes one of the issues.
_COPIES = """
INSERT INTO item SELECT (jsonb_populate_record(item, jsonb_build_object(
    'id', md5(kind || copy)::uuid, 'provider_id', kind || copy, 'number', copy,
    'key', repo || sigil || copy
))).*
FROM item, generate_series(101, 100 + $1) AS copy WHERE number = 1
"""
_LINKS = """
INSERT INTO link (
    tenant_id, owner_id, other_id, other_key, other_host, other_repo, other_sigil, other_number,
    origin, relation, rank
)
SELECT tenant_id, md5('PULL_REQUEST' || copy)::uuid, md5('ISSUE' || copy)::uuid, 'RIG-' || copy,
       other_host, other_repo, other_sigil, copy, origin, relation, rank
FROM (SELECT * FROM link LIMIT 1) link, generate_series(101, 100 + $1) AS copy
"""
_FORGET = "WITH forgotten AS (DELETE FROM attribution) UPDATE card SET team = NULL"
_BORROWED = """
SELECT count(*) FROM attribution JOIN team ON team.id = team_id
WHERE source = 'LINKED_ISSUE' AND key = 'OPS'
"""


@dataclass(frozen=True)
class Recompute:
    seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class DonorCost:
    seconds: float
    statements: int


@asynccontextmanager
async def linked_items(url, items):
    """A rig on this empty database, with that many items, of which few have cards yet."""
    await migrate(url)
    linear, github = LinearSimulator(), GitHubSimulator()
    async with Database.open(url) as database, open_rig(database, url, [linear, github]) as rig:
        for number in range(TEAMS):
            members = [f"person-{number}-{each}" for each in range(MEMBERS)]
            github.grant(github.add_team(f"team-{number}", members=members), "acme/api")
        linear.add_member("RIG", "dana")
        linear.set_project(linear.create_issue("RIG", assignee="dana"), linear.add_project("Pay"))
        for _ in range(BORROWERS):
            github.open_pull("acme/web", body="Fixes RIG-1", assignee="guest")
        await rig.query("mutation { importTeams { id } }")
        await rig.sync()
        for statement in (_COPIES, _LINKS):
            await value(url, statement, (items - 1 - BORROWERS) // 2)
        yield rig


@asynccontextmanager
async def mirror_of(url, items):
    """The same, with every item attributed and resolved."""
    async with linked_items(url, items) as rig:
        await recompute(rig.store, "the benchmark")
        await tidy(url)
        yield rig


async def full_recompute(rig, items, *, from_nothing=False):
    """`laneway recompute`, from its start to its exit."""
    if from_nothing:
        await value(rig.database_url, _FORGET)
        await tidy(rig.database_url)
    began = time.perf_counter()
    async with started([*LANEWAY, "recompute", "--database-url", rig.database_url]) as program:
        said = await program.finish()
    assert f"{items:,} recomputed, {items if from_nothing else 0:,} changed" in said, said
    return Recompute(time.perf_counter() - began, program.peak_megabytes)


async def changed_donor(rig):
    """Medians, of the read that finds an issue in another team. Its pull requests follow."""
    linear, costs = rig.simulator, []
    [donor] = linear.workspace.issues
    for team in ("OPS", "RIG") * (ROUNDS // 2):
        linear.move_issue(donor, team)
        await linear.deliver()
        statements, began = rig.database.statements, time.perf_counter()
        await rig.drain()
        costs.append((time.perf_counter() - began, rig.database.statements - statements))
        assert await value(rig.database_url, _BORROWED) == (BORROWERS if team == "OPS" else 0)
    return DonorCost(*map(statistics.median_low, zip(*costs, strict=True)))


async def measure(lab):
    items, fewer = lab.items, lab.items // 10
    async with lab.database() as url, mirror_of(url, fewer) as rig:
        small = await changed_donor(rig)
    async with lab.database() as url, mirror_of(url, items) as rig:
        large = await changed_donor(rig)
        checking = await full_recompute(rig, items)
        rebuilding = await full_recompute(rig, items, from_nothing=True)
    return [
        Figure(
            "Recompute every item's team",
            _spent(checking),
            f"{_spent(rebuilding)} where every item changes",
            "under 20 s and 300 MB",
            checking.seconds < 20 and checking.peak_megabytes < 300,
        ),
        Figure(
            f"An issue that lends its team to {BORROWERS} pull requests moves",
            _cost(large),
            f"{_cost(small)} at {fewer:,} items",
            "the same at both sizes",
            large.statements <= small.statements and large.seconds < 1.5 * small.seconds,
        ),
    ]


def _spent(recompute):
    return f"{recompute.seconds:.1f} s, {recompute.peak_megabytes:.0f} MB"


def _cost(cost):
    return f"{ms(cost.seconds)}, {cost.statements} statements"
