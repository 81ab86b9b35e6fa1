"""The incremental result is the full one, and costs only what depends on the change."""

import asyncio
from datetime import timedelta
from random import Random

import pytest

from ingest.one_pass import OnePass
from model.services.teams import catalog_changes, rule_edits
from model.store.access import tenants
from model.store.teams import attributions
from model.teams.team import FallbackScope
from tests.model.services.teams.steps import (
    ask,
    call,
    edit,
    fall_back,
    import_teams,
    ladder,
    left_to_recompute,
    start,
)
from tests.process import laneway

PEOPLE = ("dana", "lee", "kim")
IDENTITIES = [*(f"github:{each}" for each in PEOPLE), *(f"{each}@example.com" for each in PEOPLE)]
REPOS, TRACKED = ("acme/web", "acme/api"), ("RIG", "OPS")


class Churn:
    """A small organisation in which anything may change. Each public method is one change."""

    def __init__(self, rig, random):
        self._rig, self._random, self._pick = rig, random, random.choice
        linear, github = self._linear, self._github = rig.simulators
        self._teams = [github.add_team(slug) for slug in ("one", "two")]
        self._projects = [None, linear.add_project("Checkout", ["WEB"])]
        self._issues = [linear.create_issue(scope, assignee="dana") for scope in TRACKED * 2]
        self._forge_issues = [
            github.create_issue(repo, assignee=self._pick(PEOPLE), **fields)
            for repo in REPOS
            for fields in ({}, {"progress": "done", "at": github.now() - timedelta(days=1)})
        ]
        self._pulls = [github.open_pull(repo) for repo in REPOS * 3]
        for pull in self._pulls:
            github.edit_pull(pull, body=self._links(), assignee=self._pick([None, *PEOPLE]))

    async def relink(self):
        self._github.edit_pull(self._pick(self._pulls), body=self._links())

    async def reassign(self):
        self._github.edit_issue(self._pick(self._forge_issues), assignee=self._pick(PEOPLE))

    async def close_or_reopen(self):
        progress = self._pick(["todo", "done"])
        self._github.edit_issue(self._pick(self._forge_issues), progress=progress)

    async def move(self):
        issue = self._pick(self._issues)
        self._linear.move_issue(issue, "OPS" if "RIG" in self._linear.key_of(issue) else "RIG")
        self._linear.set_project(issue, self._pick(self._projects))

    async def trash_or_restore(self):
        if self._linear.issue(issue := self._pick(self._issues)).archived_at:
            self._linear.restore(issue)
        else:
            self._linear.archive(issue, trash=True)

    async def reorganise(self):
        team = self._pick(self._teams)
        self._github.grant(team, self._pick(REPOS), self._pick([None, "WRITE", "ADMIN"]))
        self._github.team(team).members[:] = self._random.sample(PEOPLE, 1)
        self._github.team(team).slug = f"team-{self._random.randrange(1000)}"
        await import_teams(self._rig)

    async def alias(self):
        canonical = self._pick([None, *IDENTITIES])
        await self._try("setAlias", "alias", alias=self._pick(IDENTITIES), canonical=canonical)

    async def bot(self):
        await self._try("setBot", identity=self._pick(IDENTITIES), bot=self._pick([True, False]))

    async def share(self):
        shared = self._pick([None, True, False])
        await self._try("setRepoShared", "repo", repo=self._pick(REPOS), shared=shared)

    async def own(self):
        kind, target = self._pick(
            [("REPO", "acme/*"), ("REPO", "acme/api"), ("PROJECT_KEY", "Checkout")]
        )
        await self._try("addOwnership", "id", team=await self._team(), kind=kind, target=target)

    async def join(self):
        await self._try("addMember", "id", team=await self._team(), identity=self._pick(IDENTITIES))

    async def take_away(self):
        if rows := await self._rig.sql(
            "SELECT id::text, trait FROM tenure ORDER BY created_at, target"
        ):
            id, trait = self._pick(rows)
            field = "removeMember" if trait == "MEMBER" else "removeOwnership"
            await self._try(field, "id", id=id, keepHistory=self._pick([True, False]))

    async def rule(self):
        scopes = [("REPO", "*/web"), ("MEMBER", "github:lee"), ("ISSUE_KEY_PREFIX", "RIG")]
        await fall_back(self._rig, *self._pick(scopes), await self._team())

    async def merge(self):
        await self._try("mergeTeams", "id", team=await self._team(), into=await self._team())

    async def review(self):
        policy = self._pick(["AUTO", "FLAG"])
        await self._try("approveDrift", "status", all=True)
        await self._try("setTeamPolicy", "id", team=await self._team(), policy=policy)

    async def link_by_hand(self):
        pull, issue = self._github.key_of(self._pick(self._pulls)), self._pick(["RIG-1", "OPS-1"])
        field = self._pick(["linkPullRequest", "unlinkPullRequest"])
        await self._try(field, "id", pullRequest=pull, issue=issue)

    def _links(self):
        keys = [*map(self._linear.key_of, self._issues), "RIG-9"]
        keys += map(self._github.key_of, [*self._forge_issues * 2, *self._pulls])
        words = ["Fixes", "Fixes", "Part of", "Blocked by"]
        return "\n".join(f"{self._pick(words)} {self._pick(keys)}" for _ in range(2))

    async def _team(self):
        return self._pick(await ask(self._rig, "teams", "id"))["id"]

    async def _try(self, field, selection="", **arguments):
        """A refusal is one of the things that may happen; a crash is not."""
        response = await self._rig.post(f"mutation {{ {call(field, selection, **arguments)} }}")
        for error in response.get("errors", ()):
            assert error["extensions"]["code"] == "REFUSED", error


@pytest.mark.parametrize("seed", range(3))
async def test_after_any_changes_a_recompute_finds_nothing(rig, seed, monkeypatch):
    monkeypatch.setattr("model.services.changes.CHUNK", 8)
    random = Random(seed)
    churn = Churn(rig, random)
    await start(rig)
    changes = [name for name in vars(Churn) if not name.startswith("_")] * 2
    for change in random.sample(changes, len(changes)):
        await getattr(churn, change)()
        await rig.deliver()
        assert await left_to_recompute(rig) == [], change


@pytest.fixture
def attributed(monkeypatch):
    """The prefix of each item that is put through the ladder."""
    seen, subject_of = [], attributions._subject

    def watched(row):
        seen.append(row["repo"])
        return subject_of(row)

    monkeypatch.setattr(attributions, "_subject", watched)
    return seen


async def test_only_what_depends_on_a_change_is_recomputed(rig, linear, github, attributed):
    donor = linear.create_issue("RIG")
    for _ in range(5):
        linear.create_issue("RIG")
        github.open_pull("acme/api", body="Fixes RIG-2")
    github.open_pull("acme/web", body="Fixes RIG-1", assignee="dana")
    await start(rig)

    async def recomputed_by(change):
        attributed.clear()
        await change
        return attributed

    linear.move_issue(donor, "OPS")
    assert set(await recomputed_by(rig.deliver())) == {"OPS", "acme/web"}
    assert await recomputed_by(import_teams(rig)) == []
    assert await recomputed_by(fall_back(rig, "REPO", "acme/web", "WEB")) == ["acme/web"]
    joining = edit(rig, "addMember", team="WEB", identity="github:dana")
    assert await recomputed_by(joining) == ["acme/web"]


async def test_an_edit_that_is_cut_short_is_finished_by_upkeep(rig, github, monkeypatch):
    for _ in range(3):
        github.create_issue("acme/web")
    await start(rig)
    monkeypatch.setattr("model.services.changes.CHUNK", 1)
    refresh, calls = catalog_changes.attribute, []

    async def failing_once(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise asyncio.CancelledError
        return await refresh(*arguments)

    monkeypatch.setattr(catalog_changes, "attribute", failing_once)
    with pytest.raises(asyncio.CancelledError):
        await rule_edits.add_fallback(rig.store, FallbackScope.REPO, "acme/web", "WEB", "agreed", 0)
    assert await ask(rig, "attributionCoverage", "attributed") == {"attributed": 1}
    await rig.sql("UPDATE log_head SET unsettled_since = unsettled_since - interval '1 minute'")
    await rig.laneway.upkeep()
    assert await ask(rig, "attributionCoverage", "attributed") == {"attributed": 3}


async def test_items_without_an_attribution_get_one_at_boot_or_by_command(rig, linear, github):
    linear.create_issue("RIG")
    github.open_pull("acme/web", body="Fixes RIG-1")
    await start(rig)
    forget = "WITH forgotten AS (DELETE FROM attribution) UPDATE card SET team = NULL"
    await rig.sql(forget)
    await rig.laneway.recompute_at_startup()
    assert await ladder(rig) == ["LINKED_ISSUE RIG"]

    await rig.sql(forget)
    calls = len(linear.calls + github.calls)
    done = await laneway("recompute", "--database-url", rig.database_url, env=linear.environment())
    assert (done.code, done.out) == (0, "2 recomputed, 2 changed\n"), done.err
    assert await ladder(rig) == ["LINKED_ISSUE RIG"]
    assert len(linear.calls + github.calls) == calls


async def test_tenants_share_no_catalog(rig, rig_for, linear, github, database):
    github.open_pull("acme/web")
    await tenants.create(database, "other")
    other = await rig_for(linear, github, tenant="other")
    await start(rig)
    await fall_back(rig, "REPO", "acme/web", "WEB")
    for worker, connector in zip(other.workers, other.connectors, strict=True):
        await connector.teams.read()
        await OnePass(worker).sync()
    rows = await rig.sql("SELECT name, source FROM attribution JOIN tenant USING (tenant_id)")
    assert dict(rows) == {"default": "MANUAL_FALLBACK", "other": "UNASSIGNED"}
    assert len(await ask(rig, "teams", "id")) == 3
