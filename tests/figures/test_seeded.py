"""Three weeks of random work, mirrored as it goes, against a plain computation."""

from datetime import datetime
from random import Random

import pytest

from tests.figures.plain import THEMES, Plain, durations
from tests.figures.steps import DAY, MONDAY, at, behind, figure, left_to_measure, set_rules
from tests.model.services.teams.steps import start

STEPS, SYNCS = 360, 4
WHOLE = (MONDAY, MONDAY + 21 * DAY)
RULES = [("polish", "MAINTENANCE")]
MEASURES = {
    "COMPLETED": "cycleTime",
    "IN_PROGRESS": "workInProgressAge",
    "FIRST_REVIEW": "firstReviewWait",
    "AWAITING_REVIEW": "awaitingReview",
    "MERGED": "timeToMerge",
}
FLOW = "since until team { key } " + " ".join(
    f"{name} {{ count p50Hours p85Hours }}" for name in MEASURES.values()
)


class People:
    def __init__(self, seed, linear, github):
        self.random, self.linear, self.github = Random(seed), linear, github
        self.issues, self.pulls = [], []
        self.projects = [linear.add_project(name) for name in ("Pay", "Ship", "Track")]

    def act(self):
        acts = {self.file: 4, self.move: 6, self.open: 5, self.review: 5, self.close: 4}
        acts |= {self.relabel: 1, self.adopt: 1, self.relink: 1, self.delete: 0.3, self.plan: 1}
        [act] = self.random.choices(list(acts), list(acts.values()))
        (act if len(self.issues) > 3 else self.file)()

    def file(self):
        team = self.random.choice(["RIG", "OPS"])
        self.issues.append(
            self.linear.create_issue(team, labels=self._labels(), title=self._title())
        )

    def move(self):
        [progress] = self.random.choices(["started", "done", "cancelled", "todo"], [4, 6, 1, 1])
        # Nobody reopens an issue, since of that a mirror knows only as much as it happened to see.
        issues = [id for id in self.issues[-15:] if not self.linear.issue(id).closed_at]
        if issues:
            self.linear.edit_issue(self.random.choice(issues), progress=progress)

    def relabel(self):
        self.linear.edit_issue(self.random.choice(self.issues), labels=self._labels())

    def adopt(self):
        parent, child = sorted(self.random.sample(range(len(self.issues)), 2))
        self.linear.set_parent(self.issues[child], self.issues[parent])

    def plan(self):
        self.linear.set_project(self.random.choice(self.issues), self.random.choice(self.projects))

    def delete(self):
        self.linear.delete_issue(self.issues.pop(self.random.randrange(len(self.issues))))

    def open(self):
        repo, draft = self.random.choice(["acme/web", "acme/api"]), self.random.random() < 0.2
        pull = self.github.open_pull(repo, title=self._title(), body=self._body(), draft=draft)
        self.github.pull(pull).labels = self._labels()[:1]
        self.pulls.append(pull)

    def relink(self):
        if self.pulls:
            self.github.edit_pull(self.random.choice(self.pulls), body=self._body())

    def review(self):
        if pull := self._open_pull():
            if self.random.random() < 0.4:
                self.github.request_review(pull, "lee")
            else:
                verdicts = [("lee", "approved"), ("noor", "commented"), ("dana", "commented")]
                self.github.review(pull, *self.random.choice(verdicts))

    def close(self):
        if pull := self._open_pull():
            self.github.close_pull(pull, merged=self.random.random() < 0.85)

    def _open_pull(self):
        pulls = [id for id in self.pulls if self.github.pull(id).state == "OPEN"]
        return pulls and self.random.choice(pulls)

    def _labels(self):
        return self.random.sample([*THEMES, "polish", "ui"], self.random.choice([0, 0, 0, 1, 2]))

    def _title(self):
        return self.random.choice(["fix: it", "chore: it", "Do it", "Do that", "Do more"])

    def _body(self):
        keys = [self.linear.key_of(id) for id in self.random.choices(self.issues[-15:], k=2)]
        of_one_team = [key for key in keys if key[:3] == keys[0][:3]]
        return "\n".join(f"Fixes {key}" for key in of_one_team[: self.random.choice([0, 1, 1, 2])])


def team_of(row):
    return row["team"] and row["team"]["key"]


@pytest.mark.parametrize("seed", [1, 2])
async def test_every_figure_equals_a_plain_computation(rig, linear, github, seed):
    people = People(seed, linear, github)
    await start(rig)
    await set_rules(rig, *({"label": label, "theme": theme} for label, theme in RULES))
    for step in range(1, STEPS + 1):
        with at(step * 1.25, linear, github):
            people.act()
        if step % (STEPS // SYNCS) == 0:
            assert await rig.sync(full=True) == {}
    plain = Plain(linear, github, RULES)

    for period in (WHOLE, (MONDAY + 4 * DAY, MONDAY + 12.5 * DAY)):
        given = {"since": period[0].isoformat(), "until": period[1].isoformat()}
        selection = "team { key } theme repo units changedLines activeHours"
        bands = {
            (team_of(x), x["theme"], x["repo"]): pytest.approx(list(x.values())[3:])
            for x in await figure(rig, "investment", selection, **given)
        }
        assert len(bands) >= 8
        assert plain.investment(*period) == bands
        flows = await figure(rig, "repoFlow", "from to units sharedUnits", **given)
        assert plain.repo_flow(*period) == {(x["from"], x["to"]): [*x.values()][2:] for x in flows}
        unclassified = [x.key for x in plain.finished(*period) if plain.theme(x) == "UNCLASSIFIED"]
        assert await behind(rig, "EFFORT", theme="UNCLASSIFIED", **given) == sorted(unclassified)
        exchange = plain.exchange(*period)
        pairs = await figure(rig, "teamExchange", "from { key } to { key } items", **given)
        counted = {(x["from"]["key"], x["to"]["key"]): x["items"] for x in pairs}
        assert counted == {pair: len(keys) for pair, keys in exchange.items()} != {}
        pair = {"from": "RIG", "to": "OPS", "first": 250}
        listed = await figure(rig, "exchangeItems", "nodes { key }", **pair, **given)
        assert {node["key"] for node in listed["nodes"]} == exchange["RIG", "OPS"]

    weeks, teams = [await figure(rig, field, FLOW) for field in ("flowByWeek", "flowByTeam")]
    assert all(any(week[name]["count"] for week in weeks) for name in MEASURES.values())
    weeks_of_a_team = await figure(rig, "flowByWeek", FLOW, team="OPS")
    for row in (*weeks, *teams, *weeks_of_a_team):
        times = {name: row[name] for name in ("since", "until")}
        is_all, team = any(row is week for week in weeks), team_of(row)
        expected = plain.flow(
            *map(datetime.fromisoformat, times.values()),
            lambda each, is_all=is_all, team=team: is_all or each == team,
        )
        for measure, name in MEASURES.items():
            found = pytest.approx(list(row[name].values()))
            assert durations(expected[measure].values()) == found, name
            if is_all:
                assert await behind(rig, measure, **times) == sorted(expected[measure])
    assert await left_to_measure(rig) == []
