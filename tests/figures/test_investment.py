"""Worked cases. The simulator gives a repository's pull requests 62, 112, 162 and 212 lines."""

import pytest

from tests.figures.steps import at, behind, figure, left_to_measure, set_rules
from tests.model.services.teams.steps import edit, item, start

BAND = "team { key } theme repo units changedLines activeHours"


async def bands(rig, **arguments):
    return {
        (band["team"] and band["team"]["key"], band["theme"], band["repo"]): (
            band["units"],
            band["changedLines"],
            round(band["activeHours"], 1),
        )
        for band in await figure(rig, "investment", BAND, **arguments)
    }


async def theme_of(rig, ref):
    found = await item(rig, ref, "figures { theme themeEvidence }")
    return " ".join(found["figures"].values())


async def test_effort_is_counted_once_where_it_was_spent(rig, linear, github):
    with at(-5, linear):
        across = linear.create_issue("RIG", labels=["bug"])
    with at(0, linear, github):
        linear.edit_issue(across, progress="started")
        unplanned, also_closed, still_open = (linear.create_issue("OPS") for _ in range(3))
        pulls = [
            github.open_pull("acme/web", body="Fixes RIG-1"),
            github.open_pull("acme/web", body="Fixes RIG-1, and fixes OPS-2"),
            github.open_pull("acme/api", body="Fixes RIG-1"),
            github.open_pull("acme/api", title="chore(deps): bump aiohttp"),
            github.open_pull("acme/api", body="Fixes OPS-3"),
        ]
        given_up = github.open_pull("acme/web", body="Fixes RIG-1")
    with at(8, github):
        for pull in pulls:
            github.close_pull(pull, merged=True)
        github.close_pull(given_up, merged=False)
    with at(47.2, linear):
        for issue in (across, unplanned, also_closed):
            linear.edit_issue(issue, progress="done")
    await start(rig)

    assert await bands(rig) == {
        ("RIG", "QUALITY", "acme/web"): (1, 62 + 112, 34.8),
        ("RIG", "QUALITY", "acme/api"): (0, 62, 12.4),
        ("OPS", "UNCLASSIFIED", None): (2, 0, 47.2),
        (None, "MAINTENANCE", "acme/api"): (1, 112, 8),
    }
    assert await behind(rig, "EFFORT", repo=" ACME/api") == ["RIG-1", "acme/api#2"]
    assert await behind(rig, "EFFORT", noRepo=True, team="OPS") == ["OPS-1", "OPS-2"]
    assert await behind(rig, "EFFORT", noTeam=True, theme="MAINTENANCE") == ["acme/api#2"]
    assert await theme_of(rig, "acme/web#2") == "QUALITY It is part of the work on RIG-1."
    totals = "{ units changedLines activeHours }"
    selection = f"total {totals} withTeam {totals} classified {totals} unitsWithoutHours"
    assert await figure(rig, "investmentCoverage", f"{selection} unitsWithoutLines") == {
        "total": {"units": 4, "changedLines": 348, "activeHours": pytest.approx(102.4)},
        "withTeam": {"units": 3, "changedLines": 236, "activeHours": pytest.approx(94.4)},
        "classified": {"units": 2, "changedLines": 348, "activeHours": pytest.approx(55.2)},
        "unitsWithoutHours": 1,
        "unitsWithoutLines": 2,
    }

    # The merged work of a cancelled issue passes to the next that it closes, or stands alone.
    with at(50, linear):
        linear.edit_issue(across, progress="cancelled")
        linear.edit_issue(still_open, progress="done")
    assert await rig.sync(full=True) == {}
    assert await bands(rig, team="OPS") == {
        ("OPS", "UNCLASSIFIED", None): (1, 0, 0),
        ("OPS", "UNCLASSIFIED", "acme/web"): (1, 112, 47.2),
        ("OPS", "UNCLASSIFIED", "acme/api"): (1, 162, 50),
    }
    assert await behind(rig, "EFFORT", team="RIG") == ["acme/api#1", "acme/web#1"]
    assert await left_to_measure(rig) == []


async def test_children_follow_their_parents_theme_and_its_time_is_theirs(rig, linear):
    with at(0, linear):
        epic, story, task = (linear.create_issue("RIG", progress="started") for _ in range(3))
        linear.set_parent(story, epic)
        linear.set_parent(task, story)
    with at(10, linear):
        for issue in (task, story, epic):
            linear.edit_issue(issue, progress="done")
    await start(rig)
    assert await bands(rig) == {("RIG", "UNCLASSIFIED", None): (3, 0, 10)}

    linear.edit_issue(epic, labels=["Security"])
    await rig.deliver()
    assert await bands(rig) == {("RIG", "RISK", None): (3, 0, 10)}
    assert await theme_of(rig, "RIG-3") == "RISK It has the theme of its parent, RIG-2."

    linear.set_parent(task, None)
    await rig.deliver()
    assert await bands(rig) == {
        ("RIG", "RISK", None): (2, 0, 10),
        ("RIG", "UNCLASSIFIED", None): (1, 0, 10),
    }
    assert await left_to_measure(rig) == []


async def test_parents_that_form_a_loop_get_a_theme_and_stop_nothing(rig, linear):
    one, other = linear.create_issue("RIG", title="fix: it"), linear.create_issue("RIG")
    linear.set_parent(one, other)
    linear.set_parent(other, one)
    await start(rig)
    assert (await theme_of(rig, "RIG-2")).startswith("QUALITY")


async def test_a_suggested_rule_covers_what_it_says(rig, linear, github):
    with at(1, linear, github):
        for labels in (["Polish"], ["polish", "ui"], ["polish", "bug"], ["bug"], ["bug"], []):
            linear.create_issue("RIG", labels=labels, progress="done")
        linear.create_issue("RIG", labels=["bug"], progress="done")
        github.close_pull(github.open_pull("acme/web"), merged=True)
    await start(rig)
    suggested = await figure(rig, "suggestedThemeRules", "label repo units classifiedUnits")
    assert [tuple(each.values()) for each in suggested] == [
        ("polish", None, 2, 1),
        ("ui", None, 1, 0),
        (None, "acme/web", 1, 0),
        (None, "rig", 3, 4),
    ]

    version = (await rig.query("{ themeRulesVersion }"))["themeRulesVersion"]
    rules = (
        {"theme": "FEATURE", "label": " POLISH "},
        {"theme": "OPERATIONS", "repo": "https://github.com/acme/web/"},
    )
    assert (await set_rules(rig, *rules, version=version))["data"]["setThemeRules"] == [
        {"theme": "FEATURE", "label": "POLISH", "repo": None},
        {"theme": "OPERATIONS", "label": None, "repo": "acme/web"},
    ]
    assert await behind(rig, "EFFORT", theme="FEATURE") == ["RIG-1", "RIG-2", "RIG-3"]
    assert await behind(rig, "EFFORT", theme="UNCLASSIFIED") == ["RIG-6"]
    assert await theme_of(rig, "RIG-3") == 'FEATURE Your rule for the label "POLISH" applies.'
    [error] = (await set_rules(rig, version=version))["errors"]
    assert "have changed since that version" in error["message"]

    github.rename_scope("acme/web", "acme/site")
    assert await rig.sync(full=True) == {}
    assert (await bands(rig))[None, "OPERATIONS", "acme/site"][:2] == (1, 62)


async def test_repositories_share_a_teams_work(rig, linear, github):
    with at(1, linear, github):
        for team, repos in (("RIG", "web api"), ("RIG", "web"), ("RIG", "web"), ("OPS", "api")):
            key = linear.key_of(linear.create_issue(team, progress="done"))
            for repo in repos.split():
                github.close_pull(
                    github.open_pull(f"acme/{repo}", body=f"Fixes {key}"), merged=True
                )
    await start(rig)
    assert await figure(rig, "repoFlow", "from to units sharedUnits") == [
        {"from": "acme/web", "to": "acme/api", "units": 3, "sharedUnits": 1},
        {"from": "acme/api", "to": "acme/web", "units": 1, "sharedUnits": 1},
    ]
    pair = {"repo": "acme/web", "otherRepo": "acme/api"}
    assert await behind(rig, "REPO_FLOW", **pair) == ["RIG-1", "RIG-2", "RIG-3"]
    assert await behind(rig, "SHARED_UNITS", **pair) == ["RIG-1"]
    assert await figure(rig, "repoFlow", "units", team="OPS") == []

    for arguments, why in (
        ("measure: REPO_FLOW", "needs `repo` and `otherRepo`"),
        ("measure: COMPLETED, theme: RISK", "takes no `theme`"),
        ('measure: EFFORT, team: "RIG", noTeam: true', "not both"),
        ('measure: EFFORT, team: "nobody"', "no team has the id or key 'nobody'"),
    ):
        [error] = (await rig.post(f"{{ figureItems({arguments}) {{ totalCount }} }}"))["errors"]
        assert why in error["message"]


async def test_a_repository_that_is_disabled_or_lost_keeps_its_part_in_a_unit(rig, linear, github):
    with at(0, linear, github):
        issue = linear.create_issue("RIG", labels=["bug"])
        pulls = [github.open_pull(repo, body="Fixes RIG-1") for repo in ("acme/api", "acme/web")]
    with at(4, linear, github):
        for pull in pulls:
            github.close_pull(pull, merged=True)
        linear.edit_issue(issue, progress="done")
    await start(rig)
    before = await bands(rig)
    assert sum(units for units, _, _ in before.values()) == 1

    await edit(rig, "setScope", provider="GITHUB", repo="acme/web", enabled=False)
    github.remove_scope("acme/api")
    for _ in range(2):
        await rig.sync(full=True)
    assert (await rig.issue("RIG-1", "pullRequests { key }"))["pullRequests"] == []
    assert await bands(rig) == before
