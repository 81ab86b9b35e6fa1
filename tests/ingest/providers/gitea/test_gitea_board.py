"""Issues, dependencies, repositories and teams of a real Gitea, on the board."""

import pytest

from model.items.keys import ScopeName
from model.teams.catalog import Held, Holding
from tests.gitea.server import SCOPES
from tests.ingest.steps import equals_provider

LINKS = "links { relation target { key } }"


async def links_of(rig, id):
    links = (await rig.issue(rig.simulator.key_of(id), LINKS))["links"]
    return [(link["relation"], link["target"]["key"]) for link in links]


async def test_an_issue_with_its_people_and_labels(rig, gitea, shop):
    issue = gitea.create_issue(shop, title="Totals", body="*Off*", labels=["bug"], assignee="lee")
    await rig.sync()
    fields = "provider key title body labels forgeAccount assignees { identity } url"
    assert await rig.issue(gitea.url_of(issue), fields) == {
        "provider": "GITEA",
        "key": f"{shop}#1",
        "title": "Totals",
        "body": "*Off*",
        "labels": ["bug"],
        "forgeAccount": "dana",
        "assignees": [{"identity": "gitea:lee"}],
        "url": gitea.url_of(issue),
    }


@pytest.mark.parametrize("label", ["wontfix", "Reviewed/Won't Fix", "Status/Abandoned"])
async def test_a_label_says_that_closed_work_was_dropped(rig, gitea, shop, label):
    gitea.create_issue(shop, progress="done")
    gitea.create_issue(shop, progress="done", labels=["later"])
    gitea.edit_issue(gitea.create_issue(shop, progress="done"), labels=[label])
    await rig.sync()
    stages = await rig.sql("SELECT stage FROM item ORDER BY number")
    assert [row[0] for row in stages] == ["COMPLETED", "COMPLETED", "CANCELLED"]


async def test_a_dependency_across_repositories_comes_and_goes(rig, gitea, shop):
    blocked, blocker = gitea.create_issue(shop), gitea.create_issue(gitea.scope_names[1])
    await rig.sync()
    gitea.block(blocked, by=blocker)
    await rig.sync()
    assert await links_of(rig, blocked) == [("BLOCKED_BY", gitea.key_of(blocker))]
    assert await links_of(rig, blocker) == [("BLOCKS", gitea.key_of(blocked))]
    gitea.unblock(blocked, by=blocker)
    await rig.sync()
    assert await links_of(rig, blocked) == await links_of(rig, blocker) == []


async def test_a_pull_request_that_its_issue_waits_for_stays_on_the_card(rig, gitea, shop):
    issue = gitea.create_issue(shop)
    gitea.block(issue, by=gitea.open_pull(shop, body="Fixes #1"))
    await rig.sync()
    assert await rig.issue(f"{shop}#1", "pullRequests { key }") == {
        "pullRequests": [{"key": f"{shop}#2"}]
    }


async def test_a_renamed_repository_is_followed_though_another_takes_its_name(rig, gitea, shop):
    issue = gitea.create_issue(shop, title="Ours")
    await rig.sync()
    id = (await rig.issue(f"{shop}#1"))["id"]
    gitea.rename_scope(shop, store := f"{gitea.owner}/store")
    assert gitea.outbox == []
    gitea.add_scope(shop)
    gitea.create_issue(shop, title="Not ours")
    gitea.edit_issue(issue, title="Still ours")
    await rig.deliver()
    await rig.sync()
    assert await rig.issue(id, "key title") == {"key": f"{store}#1", "title": "Still ours"}
    assert await equals_provider(rig)


async def test_a_repository_with_its_tracker_switched_off_is_empty(rig, gitea, shop):
    gitea.edit_scope(shop, has_issues=False, has_pull_requests=False)
    assert await rig.sync() == {}


async def test_access_that_is_lost_is_said_and_takes_no_card(rig, gitea, shop):
    gitea.create_issue(shop)
    await rig.sync()
    gitea.call("PATCH", f"teams/{gitea.readers}", {"units_map": {"repo.code": "read"}})
    assert "may read neither the issues nor the pull requests" in (await rig.sync(full=True))[shop]
    assert list(await rig.board()) == [f"{shop}#1"]


@pytest.mark.parametrize("lacking", ["read:issue", "read:repository"])
async def test_a_scope_that_the_token_lacks_is_named(rig_for, gitea, shop, lacking):
    token = gitea.server.token_for("mirror", [each for each in SCOPES if each != lacking])
    rig = await rig_for(gitea, accounts={"gitea": {"token": token}})
    assert f"lacks the scope {lacking}" in (await rig.sync())[shop]


async def test_a_token_for_public_repositories_only_is_named(rig_for, gitea, shop):
    token = gitea.server.token_for("mirror", [*SCOPES, "public-only"])
    rig = await rig_for(gitea, accounts={"gitea": {"token": token}})
    assert "for public repositories only" in (await rig.sync())[shop]


async def test_a_team_holds_what_it_may_push_to(rig, gitea, shop):
    team = gitea.add_team("Checkout", "write", ["mirror", "lee"])
    gitea.call("PUT", f"teams/{team}/repos/{shop}")
    gitea.page_cap = 1
    catalog = await rig.worker.context.source.catalog([ScopeName(shop)])

    teams = {team.key: team for team in catalog.teams}
    assert {key: team.holdings for key, team in teams.items()} == {
        "checkout": (Holding(Held.REPO, shop, 3),),
        "writers": (Holding(Held.REPO, shop, 1),),
        "readers": (),
    }
    assert [each.identity for each in teams["checkout"].members] == ["gitea:lee", "gitea:mirror"]
    assert teams["writers"].members is None
    assert catalog.complete
    assert ["members of writers" in note for note in catalog.notes] == [True]


async def test_without_the_scope_for_teams_the_board_still_fills(rig_for, gitea, shop):
    token = gitea.server.token_for("mirror", SCOPES[:-1])
    rig = await rig_for(gitea, accounts={"gitea": {"token": token}})
    gitea.create_issue(shop)
    assert await rig.sync() == {}
    assert list(await rig.board()) == [f"{shop}#1"]
    catalog = await rig.worker.context.source.catalog([ScopeName(shop)])
    assert not catalog.complete
    assert "read:organization" in catalog.notes[0]


async def test_a_repository_that_is_hidden_and_shown_again_gets_its_text_back(rig, gitea, shop):
    key = gitea.key_of(gitea.create_issue(shop, title="Hush", body="Hush too"))
    await rig.sync()
    gitea.call("DELETE", f"teams/{gitea.readers}/members/mirror")
    for _ in range(2):
        await rig.sync(full=True)
    assert await rig.issue(key, "title body") == {"title": key, "body": ""}

    gitea.call("PUT", f"teams/{gitea.readers}/members/mirror")
    assert await rig.sync() == {}
    back = await rig.issue(key, "title body archiveReason")
    assert back == {"title": "Hush", "body": "Hush too", "archiveReason": None}


@pytest.mark.parametrize("change", ["edited", "deleted"])
async def test_no_card_is_taken_for_access_that_is_lost(rig, gitea, shop, change):
    """Gitea's search still lists such an item, so only a change to it makes Laneway read it.

    A sweep finds the edit, and the existence check the deletion. Either read is answered with 404.
    """
    issue = gitea.create_issue(shop)
    await rig.sync()
    gitea.call("PATCH", f"teams/{gitea.readers}", {"units_map": {"repo.code": "read"}})
    if change == "edited":
        gitea.edit_issue(issue, title="Edited")
    else:
        gitea.delete_issue(issue)
    await rig.worker.context.mirror.sweeps.record_gap()
    await rig.do_due_work()
    assert list(await rig.board()) == [f"{shop}#1"]
    assert "may read neither" in (await rig.worker.context.mirror.queue.failing())[f"{shop}#1"]
