"""Fills a simulator with a company's work: a few big scopes, and a long tail of small ones."""

import random
from dataclasses import dataclass, field
from datetime import timedelta

from fixtures.forge import ForgeSimulator
from fixtures.github import GitHubSimulator
from fixtures.github.world import Iteration
from fixtures.gitlab import GitLabSimulator
from ingest.policy import Policy
from tests.bench.contents import LABELS, PEOPLE, contents
from tests.bench.postgres import connected

OWNER = "acme"
# For each repository, on average.
OPEN_ISSUES, OPEN_PULLS, CLOSED_ISSUES, MERGED_PULLS = 10, 5, 16, 24
# Items were last updated between these two ages. The youngest is older than a sweep's overlap.
YOUNGEST, OLDEST = timedelta(hours=1), timedelta(days=120)
UNTIL_TRIAGE = timedelta(days=1)
# Of every twenty open pull requests.
CONDITIONS = ["failure"] * 3 + ["pending"] + ["approved"] * 4 + ["threads"] * 3 + ["waiting"] * 9
# A pull request on GitHub has from three of these to all.
CHECKS = ("lint", "types", "build", "docs", "audit", "browser", "deploy", "test")

_TEXTS = 1000


@dataclass
class Company:
    """The lists hold the simulator's ids. `recent` is the finished work that a mirror keeps."""

    simulator: object
    scopes: list[str]
    issues: list[str] = field(default_factory=list)
    pulls: list[str] = field(default_factory=list)
    recent: list[str] = field(default_factory=list)

    async def check_mirror(self, url):
        async with connected(url) as database:
            mirrored = {key for [key] in await database.fetch("SELECT key FROM item")}
        wanted = map(self.simulator.key_of, (*self.issues, *self.pulls, *self.recent))
        missing = set(wanted) - mirrored
        assert not missing, f"{len(missing)} items are not mirrored, such as {min(missing)}"


def repositories(simulator, count):
    names = [f"{OWNER}/repo-{number:04}" for number in range(count)]
    return _build(simulator, names, count)


def teams(simulator, count, repositories):
    """Teams or projects, which share the issues of a company with that many repositories."""
    return _build(simulator, [f"T{number:02}" for number in range(count)], repositories)


def plan_in_projects(company):
    """Put every issue in two of GitHub's projects, and give it a date in an issue field."""
    github = company.simulator
    roadmap, board = map(github.add_project, ("Roadmap", "Board"))
    today = github.now().date()
    for id in [id for id in github.world.items if id.startswith("I_")]:
        for project in (roadmap, board):
            github.add_to_project(id, project)
        github.set_project_field(id, board, "Sprint", Iteration("Sprint 7", today))
        github.set_project_field(id, board, "Estimate", 3)
        github.set_issue_field(id, "Target date", today)
        github.outbox.clear()


def _build(simulator, scopes, repositories):
    company, dice = Company(simulator, scopes), random.Random(0)
    for scope in scopes:
        simulator.add_scope(scope)
    # Zipf's law, with the big scopes anywhere in the alphabet.
    weights = dice.sample([1 / rank for rank in range(1, len(scopes) + 1)], len(scopes))

    def spread(each):
        """Sets the simulator's clock back for each item, so that all its edits are that old."""
        for scope in dice.choices(scopes, weights, k=each * repositories):
            simulator.skew = -(YOUNGEST + dice.random() * (OLDEST - YOUNGEST))
            content = dice.choice(contents(_TEXTS))
            yield scope, {"title": content.title, "body": content.body}
            simulator.outbox.clear()
        simulator.skew = timedelta()

    def issue(scope, text, progress):
        fields = {"labels": dice.sample(LABELS, 2), "assignee": dice.choice(PEOPLE)}
        if not isinstance(simulator, GitLabSimulator):
            return simulator.create_issue(scope, progress=progress, **fields, **text)
        # GitLab is asked for a history only if the issue was updated, and then for the name of
        # any label that has been removed.
        filed = simulator.now() - UNTIL_TRIAGE
        id = simulator.create_issue(scope, labels=["needs triage"], at=filed, **text)
        simulator.edit_issue(id, progress=progress, **fields)
        return id

    def finished(id):
        if -simulator.skew < Policy().history:
            company.recent.append(id)

    for scope, text in spread(OPEN_ISSUES):
        company.issues.append(issue(scope, text, dice.choice(("todo", "todo", "started"))))
    for scope, text in spread(CLOSED_ISSUES):
        finished(issue(scope, text, "done"))
    if isinstance(simulator, ForgeSimulator):
        for number, (scope, text) in enumerate(spread(OPEN_PULLS)):
            condition = CONDITIONS[number % len(CONDITIONS)]
            company.pulls.append(_pull(simulator, dice, scope, text, condition))
        for scope, text in spread(MERGED_PULLS):
            simulator.close_pull(id := _pull(simulator, dice, scope, text, "approved"), merged=True)
            finished(id)
    return company


def _pull(simulator, dice, scope, text, condition):
    author, reviewer = dice.sample(PEOPLE, 2)
    id = simulator.open_pull(scope, branch=f"work-{dice.getrandbits(32):x}", author=author, **text)
    outcome = condition if condition in ("failure", "pending") else "success"
    if isinstance(simulator, GitHubSimulator):
        *others, last = CHECKS[-dice.randint(3, len(CHECKS)) :]
        for name in others:
            simulator.run_check(id, name, "success")
        simulator.run_check(id, last, outcome)
    else:
        simulator.set_checks(id, outcome)
    simulator.request_review(id, reviewer)
    if condition == "approved":
        simulator.review(id, reviewer, "approved")
    elif condition == "threads":
        simulator.review(id, reviewer, "commented")
        simulator.set_unresolved_threads(id, 4)
        simulator.set_unresolved_threads(id, dice.randint(1, 3))
    return id
