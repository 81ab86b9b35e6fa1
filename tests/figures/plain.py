"""Works out the figures from the simulators' own state, plainly, with none of Laneway's code."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import permutations

from fixtures.github.world import Pull
from tests.figures.steps import HOUR

# Of two labels, the earlier one decides.
THEMES = {"security": "RISK", "incident": "OPERATIONS", "bug": "QUALITY", "feature": "FEATURE"}
PREFIXES = {"fix": "QUALITY", "chore": "MAINTENANCE"}


def time(text):
    return datetime.fromisoformat(text) if text else None


@dataclass(eq=False)
class Work:
    key: str
    team: str | None
    title: str
    labels: list
    created: datetime
    updated: datetime
    ended: datetime | None
    completed: bool
    started: datetime | None = None
    is_under_way: bool = False
    parent: "Work | None" = None
    pulls: list = field(default_factory=list)
    first_pull: datetime | None = None
    repo: str | None = None
    project: str | None = None
    lines: int = 0
    asked: datetime | None = None
    reviewed: datetime | None = None


def durations(hours):
    """The count, the median and the 85th percentile."""
    hours = sorted(hours)

    def percentile(share):
        below, rest = divmod(share * (len(hours) - 1), 1)
        return hours[int(below)] * (1 - rest) + hours[min(int(below) + 1, len(hours) - 1)] * rest

    return [len(hours), *(percentile(share) if hours else None for share in (0.5, 0.85))]


class Plain:
    """Each pull request closes at most one issue, or else two of one team."""

    def __init__(self, linear, github, rules):
        self.rules = rules
        issues = {each.identifier: each for each in linear.workspace.issues.values()}
        self.issues = {key: _issue(each) for key, each in issues.items()}
        for key, each in issues.items():
            self.issues[key].parent = each.parent and self.issues[each.parent.identifier]
        self.pulls, self.units = [], list(self.issues.values())
        for each in github.world.items.values():
            if isinstance(each, Pull):
                self._add_pull(each)

    def _add_pull(self, stored):
        keys = re.findall(r"[A-Z]+-\d+", stored.body or "")
        named = [self.issues[key] for key in keys if key in self.issues]
        pull = _pull(stored, named[0].team if named else None)
        self.pulls.append(pull)
        for issue in named:
            if not issue.ended or pull.created <= issue.ended:
                issue.first_pull = min(issue.first_pull or pull.created, pull.created)
        wanted = [issue for issue in named if issue.completed or not issue.ended]
        if not wanted:
            pull.pulls = [pull]
            self.units.append(pull)
        elif pull.completed or not pull.ended:
            min(wanted, key=lambda issue: issue.created).pulls.append(pull)

    def theme(self, unit):
        pulls = sorted(unit.pulls, key=lambda pull: pull.created)
        on_pulls = [label for pull in pulls for label in pull.labels]
        inherited = unit.parent and self.theme(unit.parent)
        found = [
            *(theme for label, theme in self.rules if label in (*unit.labels, *on_pulls)),
            *(theme for label, theme in THEMES.items() if label in unit.labels),
            inherited if inherited != "UNCLASSIFIED" else None,
            *(theme for label, theme in THEMES.items() if label in on_pulls),
            *(PREFIXES.get(each.title.partition(":")[0]) for each in (unit, *pulls)),
        ]
        return next(filter(None, found), "UNCLASSIFIED")

    def start(self, work):
        return work.started or work.first_pull

    def finished(self, since, until):
        return [unit for unit in self.units if unit.completed and since <= unit.ended < until]

    def investment(self, since, until):
        bands = defaultdict(lambda: [0, 0, 0])
        for unit in self.finished(since, until):
            merged = [pull for pull in unit.pulls if pull.completed]
            began, ended = self.start(unit), unit.ended
            if any(each.parent is unit for each in self.issues.values()):
                began = min((pull.created for pull in merged), default=None)
                ended = max((pull.ended for pull in merged), default=None)
            hours = max(0, (ended - began) / HOUR) if began else 0
            lines = Counter()
            for pull in sorted(merged, key=lambda pull: pull.repo):
                lines[pull.repo] += pull.lines
            for place, (repo, count) in enumerate(lines.most_common() or [(None, 0)]):
                band = bands[unit.team, self.theme(unit), repo]
                band[0] += place == 0
                band[1] += count
                band[2] += hours * count / lines.total() if repo else hours
        return dict(bands)

    def repo_flow(self, since, until):
        units = [
            (unit.team, {pull.repo for pull in unit.pulls if pull.completed})
            for unit in self.finished(since, until)
        ]
        flows = {}
        for source, target in permutations(set().union(*(repos for _, repos in units)), 2):
            there = {team for team, repos in units if team and target in repos}
            own = [(team, repos) for team, repos in units if source in repos]
            if count := sum(team in there or target in repos for team, repos in own):
                flows[source, target] = [count, sum(target in repos for _, repos in own)]
        return flows

    def exchange(self, since, until):
        """No link here leads to another team, so teams meet only in repositories and projects."""
        every = (*self.issues.values(), *self.pulls)
        active = [x for x in every if x.team and x.created < until and x.updated >= since]
        pairs = defaultdict(set)
        for work in active:
            for other in active:
                place = work.repo or work.project
                if place and place == (other.repo or other.project) and other.team != work.team:
                    pairs[work.team, other.team].add(work.key)
        return pairs

    def flow(self, since, until, is_counted):
        """Gives, for each measure, the hours of each item by its key."""
        issues = [each for each in self.issues.values() if is_counted(each.team)]
        pulls = [each for each in self.pulls if is_counted(each.team)]

        def ended(spans):
            within = [
                (key, start, end) for key, start, end in spans if end and since <= end < until
            ]
            return {key: max(0, (end - start) / HOUR) for key, start, end in within}

        def going_on(spans):
            begun = [(key, start, end) for key, start, end in spans if start and start < until]
            return {
                key: (until - start) / HOUR for key, start, end in begun if not end or end >= until
            }

        return {
            "COMPLETED": ended(
                (x.key, self.start(x) or x.created, x.ended) for x in issues if x.completed
            ),
            "IN_PROGRESS": going_on(
                (x.key, self.start(x), x.ended) for x in issues if x.ended or x.is_under_way
            ),
            "FIRST_REVIEW": ended((x.key, x.asked, x.reviewed) for x in pulls),
            "AWAITING_REVIEW": going_on((x.key, x.asked, x.reviewed or x.ended) for x in pulls),
            "MERGED": ended((x.key, x.created, x.ended) for x in pulls if x.completed),
        }


def _issue(stored):
    return Work(
        key=stored.identifier,
        team=stored.team.key,
        title=stored.title,
        labels=stored.labels,
        created=time(stored.created_at),
        updated=time(stored.updated_at),
        project=stored.project and stored.project.name,
        ended=time(stored.closed_at),
        completed=stored.state["type"] == "completed",
        started=time(stored.started_at),
        is_under_way=stored.state["type"] == "started",
    )


def _pull(stored, team):
    created, ended = time(stored.created_at), time(stored.closed_at)
    requested = min((time(each.at) for each in stored.requests), default=None)
    by_others = (each for each in stored.reviews if each.author != stored.author)
    reviewed = min((time(each.created_at) for each in by_others), default=None)
    if reviewed:
        asked = requested if requested and requested <= reviewed else created
    else:
        asked = None if stored.draft else requested if ended else requested or created
    return Work(
        key=stored.key,
        team=team,
        title=stored.title,
        labels=stored.labels,
        created=created,
        updated=time(stored.updated_at),
        ended=ended,
        completed=stored.state == "MERGED",
        started=created,
        repo=stored.repository.path,
        lines=12 + stored.number * 37 % 300 + stored.number * 13 % 90,
        asked=asked,
        reviewed=reviewed,
    )
