import csv
import io
from datetime import datetime
from statistics import median

import pytest

from api.export.answers import EXPORTS
from api.export.sheet import Sheet
from tests.figures.steps import HOUR, PERIOD, at, exported, figure
from tests.model.services.teams.steps import start


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\uff1d1", '=HYPERLINK("x")']
)
def test_a_cell_that_starts_like_a_formula_stays_text(text):
    Sheet(file := io.BytesIO()).write([[text, [text, "b"], -1, "a;=1"]])
    written = file.getvalue().decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(written, newline=""))) == [
        [f"'{text}", f"'{text}, b", "-1", "a;=1"]
    ]
    assert written.endswith(',-1,"a;=1"\r\n')


async def test_a_view_of_the_board_is_exported_whole_with_its_filter(rig, linear, github):
    title = '=cmd|"calc"!A1, naïve 🚚'
    linear.create_issue("OPS", title=title, labels=["-x", "bug"], assignee="dana")
    for number in range(260):
        linear.create_issue("RIG", progress="todo" if number % 2 else "backlog")
    github.open_pull("acme/web", body="Fixes OPS-1", draft=True)
    await start(rig)

    assert len({row["key"] for row in await exported(rig, "issues")}) == 261
    assert len(await exported(rig, "issues", ("states", "todo"), teams="RIG")) == 130
    [row] = await exported(rig, "issues", ("labels", " BUG"), ("labels", "nothing"), search="")
    assert (row["title"], row["labels"], row["theme"]) == (f"'{title}", "'-x, bug", "QUALITY")
    assert (row["team"], row["assignees"]) == ("Ops", "Dana")
    [row] = await exported(rig, "pullRequests", lanes="IN_PROGRESS", without="label")
    assert (row["key"], row["lane"], row["additions"]) == ("acme/web#1", "IN_PROGRESS", "49")

    for order in ("COMMITTED", "newest_first"):
        opened = await exported(rig, "events", kinds="OPENED", teams="RIG", order=order)
        assert sorted(row["key"] for row in opened) == sorted(f"RIG-{n + 1}" for n in range(260))

    needed = {
        "exchangeItems": {"from": "RIG", "to": "OPS"},
        "figureItems": {"measure": "EFFORT"},
        "flowItems": {"team": "RIG"},
        "attention": {"person": linear.account_of("dana")},
    }
    for field in EXPORTS:
        url = f"{rig.url}/export/{field}.csv"
        async with rig.session.get(url, params=needed.get(field, {})) as response:
            assert (response.status, response.content_type) == (200, "text/csv"), field
            assert (await response.read()).startswith('\ufeff"'.encode())


async def test_figures_can_be_reproduced_from_their_exports_alone(rig, linear, github):
    for hours in (3, 11.5, 40, 100):
        with at(1, linear, github):
            issue = linear.create_issue("RIG", progress="todo" if hours == 40 else "started")
            for repo in ("acme/web", "acme/api"):
                body = f"Fixes {linear.key_of(issue)}"
                github.close_pull(github.open_pull(repo, body=body), merged=True)
        with at(1 + hours, linear):
            linear.edit_issue(issue, progress="done")
    await start(rig)

    rows = await exported(rig, "figureItems", measure="COMPLETED", team="RIG", **PERIOD)
    times = [
        [datetime.fromisoformat(row[x]) for x in ("started_at", "completed_at")] for row in rows
    ]
    [flow] = [x for x in await exported(rig, "flowByTeam", **PERIOD) if x["team"] == "Rig"]
    assert median((end - began) / HOUR for began, end in times) == 25.75
    assert (flow["throughput"], flow["cycle_time_p50_hours"]) == ("4", "25.75")
    assert {row["start_source"] for row in rows} == {"TRACKER", "PULL_REQUEST"}

    for band in await figure(rig, "investment", "repo units changedLines activeHours"):
        rows = await exported(rig, "figureItems", measure="EFFORT", repo=band.pop("repo"), **PERIOD)
        sums = [
            sum(float(row[x]) for row in rows) for x in ("units", "changed_lines", "active_hours")
        ]
        assert sums == pytest.approx(list(band.values()))


async def test_a_bad_export_is_an_error_that_names_the_cause(rig):
    for path, status, why in (
        ("jobs.csv", 404, "there is no such export; try agentFigures"),
        ("issues.csv?label=bug", 400, "takes no 'label'; it takes states"),
        ("issues.csv?states=SOON", 400, "SOON"),
        ("issues.csv?search=a&search=b", 400, "`search` may be given only once"),
        ("investment.csv?since=yesterday", 400, "yesterday"),
        (
            "investment.csv?since=2030-01-01T00:00:00+01:00&until=2029-01-01",
            400,
            "must not lie after",
        ),
        ("investment.csv?team=%00", 400, "no team has"),
        ("repoFlow.csv?repos=900", 400, "from 2 to 50"),
        ("flowItems.csv", 400, "team"),
    ):
        async with rig.session.get(f"{rig.url}/export/{path}") as response:
            assert response.status == status, path
            assert why in (await response.json())["error"], path
