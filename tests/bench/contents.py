"""What the benchmark's items say, and how they are linked. All of it follows from a seed."""

import random
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, product

TEAMS = ("API", "APP", "DATA", "DOCS", "INFRA", "OPS", "PAY", "RIG", "SEC", "WEB")
REPOS = tuple(f"acme/{team.lower()}" for team in TEAMS)
# Each lane's status in Linear, in the order in which work passes through them.
STATUSES = {
    "BACKLOG": "Backlog",
    "TODO": "Todo",
    "QUEUED": "Queued",
    "BLOCKED": "Blocked",
    "IN_PROGRESS": "In Progress",
    "IN_REVIEW": "In Review",
    "DONE": "Done",
}
# In the order of Linear's numbers for them.
PRIORITIES = ("NONE", "URGENT", "HIGH", "MEDIUM", "LOW")
PEOPLE = [f"person{number:03}" for number in range(200)]
LABELS = [f"area-{number:02}" for number in range(40)]
PROJECTS = [f"Project {number:02}" for number in range(30)]
AGENTS = ("claude", "codex")

_STATE_SHARES = (25, 12, 2, 2, 6, 4, 49)
_PRIORITY_SHARES = (35, 4, 16, 30, 15)
_SYLLABLES = ["".join(pair) for pair in product("bdklmnst", "aeo")]
WORDS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
random.Random(0).shuffle(WORDS)


@dataclass(eq=False)
class IssueContent:
    """`cycle` counts from its team's current one. `passed` has the lanes that it has been in."""

    position: int
    scope: str
    title: str
    body: str
    state: str
    priority: str
    labels: tuple[str, ...]
    assignee: str | None
    project: str | None
    cycle: int | None
    estimate: int | None
    due_in_days: int | None
    passed: tuple[str, ...]
    agent: str | None
    parent: "IssueContent | None" = None
    children: list["IssueContent"] = field(default_factory=list)
    blockers: list["IssueContent"] = field(default_factory=list)
    blocked: list["IssueContent"] = field(default_factory=list)
    pulls: list["PullContent"] = field(default_factory=list)

    @property
    def shows_on_other_issues(self):
        return bool(self.parent or self.children or self.blocked)


@dataclass(eq=False)
class PullContent:
    position: int
    scope: str
    title: str
    body: str
    state: str
    author: str
    reviewer: str
    is_approved: bool
    checks: tuple[str, ...]
    issue: IssueContent | None


@cache
def contents(count):
    """Every third is a pull request, and four in five of those close an issue."""
    dice = random.Random(0)
    issues = [_issue(dice, position) for position in range(count) if position % 3 < 2]
    _relate(dice, issues)
    started = [each for each in issues if "IN_PROGRESS" in each.passed]
    pulls = [_pull(dice, position, started) for position in range(2, count, 3)]
    return sorted([*issues, *pulls], key=lambda each: each.position)


def rare_word(position):
    """Only the items at that position have it."""
    return f"trace{position:06}"


@cache
def _zipf_weights(count):
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


def _skewed(dice, values, count=1):
    """By Zipf's law, as words are in prose."""
    return dice.choices(values, cum_weights=_zipf_weights(len(values)), k=count)


def _text(dice, position):
    words = _skewed(dice, WORDS, 150)
    return " ".join(words[:7]).capitalize(), " ".join([*words[7:], rare_word(position)])


def _issue(dice, position):
    def sometimes(share, value):
        return value if dice.random() < share else None

    [state] = dice.choices(list(STATUSES), _STATE_SHARES)
    usual = ("BACKLOG", "TODO", "IN_PROGRESS", "IN_REVIEW", "DONE")
    before = usual[: usual.index(state)] if state in usual else usual[:2]
    is_planned = state != "BACKLOG"
    return IssueContent(
        position,
        *_skewed(dice, TEAMS),
        *_text(dice, position),
        state,
        *dice.choices(PRIORITIES, _PRIORITY_SHARES),
        labels=tuple(sorted(set(_skewed(dice, LABELS, dice.choice((0, 1, 1, 2, 2, 3, 4)))))),
        assignee=sometimes(0.9 if is_planned else 0.3, *_skewed(dice, PEOPLE)),
        project=sometimes(0.6, *_skewed(dice, PROJECTS)),
        cycle=sometimes(0.7 * is_planned, dice.choice((-1, -1, 0)) if state == "DONE" else 0),
        estimate=sometimes(0.6, dice.choice((1, 2, 3, 5, 8))),
        due_in_days=sometimes(0.2, dice.randrange(-10, 60)),
        passed=(*before, state),
        agent=sometimes(0.1 * (state in usual[3:]), dice.choice(AGENTS)),
    )


def _relate(dice, issues):
    """One issue in fifty is a parent, and one in seven a child. A blocked issue has a blocker."""
    parents = issues[::50]
    unfinished = [each for each in issues if each.state != "DONE"]
    for issue in issues:
        if dice.random() < 0.15 and issue not in parents:
            issue.parent = dice.choice(parents)
            issue.parent.children.append(issue)
        is_blocked = issue.state == "BLOCKED" or dice.random() < 0.03
        if is_blocked and (blocker := dice.choice(unfinished)) is not issue:
            issue.blockers.append(blocker)
            blocker.blocked.append(issue)


def _pull(dice, position, started):
    issue = dice.choice(started) if dice.random() < 0.8 else None
    [state] = dice.choices(("MERGED", "OPEN", "CLOSED"), (70, 20, 10))
    if issue:
        state = "MERGED" if issue.state == "DONE" else "OPEN"
    last = dice.choices(("success", "failure", "pending"), (80, 15, 5))
    pull = PullContent(
        position,
        REPOS[TEAMS.index(issue.scope)] if issue else _skewed(dice, REPOS)[0],
        *_text(dice, position),
        state,
        *_skewed(dice, PEOPLE, 2),
        is_approved=state == "MERGED" or dice.random() < 0.2,
        checks=("success",) * dice.randrange(2, 8) + (last[0] if state == "OPEN" else "success",),
        issue=issue,
    )
    if issue:
        issue.pulls.append(pull)
    return pull
