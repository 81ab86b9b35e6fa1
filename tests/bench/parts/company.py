"""What a company with hundreds of scopes costs to follow, within its providers' limits."""

import asyncio

from tests.bench.company import cold_start, idle, staleness, whole_read
from tests.bench.company.data import OPEN_ISSUES, OPEN_PULLS, OWNER
from tests.bench.company.github import POINTS_AN_HOUR
from tests.bench.company.size import FEW_SCOPES, Size
from tests.bench.figures import Figure

REPOSITORIES = 300
# The most minutes that a change may take to show, by the number of repositories.
STALENESS = {REPOSITORIES: 2, 1000: 5}


async def measure(lab):
    """The targets are set for the full size, so a smaller company gets no verdict."""
    size = Size.of(lab.items)
    figures = [
        *await _idle_rounds(lab, size),
        await _whole_read(lab, size),
        *await _on_running_servers(lab, size),
    ]
    if size.is_full:
        return figures
    return [Figure(each.work, each.laneway, each.beside) for each in figures]


async def _idle_rounds(lab, size):
    count, teams, projects = map(size.scopes, (REPOSITORIES, 20, 40))
    few = await idle.github(lab, size, FEW_SCOPES)
    pattern = await idle.github(lab, size, count)
    named = await idle.github(lab, size, count, named=True)
    pulls = f"{count * OPEN_PULLS:,} open"
    owned = f"{count} GitHub repositories as `{OWNER}/*`"
    on_github = {
        f"An idle round: {owned}, {pulls} pull requests": pattern,
        "The same, each repository named": named,
    }
    elsewhere = {
        f"{teams} Linear teams": (await idle.linear(lab, size, teams, count), 6),
        f"{projects} Jira projects": (await idle.jira(lab, projects, count), 6),
        f"{count} GitLab projects in one group, {pulls} merge requests": (
            await idle.gitlab(lab, size, count),
            40,
        ),
    }
    return [
        *(
            Figure(
                work,
                f"{spent.requests} requests, {spent.points} points",
                target="at most 70 requests and 80 points",
                met=spent.requests <= 70 and spent.points <= 80,
            )
            for work, spent in on_github.items()
        ),
        *(
            Figure(
                f"An idle round: {work}",
                f"{spent.requests} requests",
                target=f"at most {most}",
                met=spent.requests <= most,
            )
            for work, (spent, most) in elsewhere.items()
        ),
        Figure(
            f"Statements of an idle round, {count} GitHub repositories",
            f"{pattern.statements}, for {pattern.requests} requests",
            f"{FEW_SCOPES} repositories: {few.statements}, for {few.requests} requests",
            "no more",
            pattern.statements <= few.statements,
        ),
    ]


async def _whole_read(lab, size):
    count = size.scopes(REPOSITORIES)
    spent = await whole_read.gitlab(lab, count)
    return Figure(
        f"All of {count} GitLab projects, {count * OPEN_ISSUES:,} open issues with histories",
        f"{spent.first:,} requests at first, {spent.audit:,} for an audit",
    )


async def _on_running_servers(lab, size):
    """They mostly wait, so they run side by side."""
    fewer, more = map(size.scopes, STALENESS)
    async with (
        staleness.prepared(lab, fewer) as smaller,
        staleness.prepared(lab, more) as larger,
        asyncio.TaskGroup() as tasks,
    ):
        cold = tasks.create_task(cold_start.measure(lab, fewer, size))
        stale = [tasks.create_task(staleness.measure(*each, size)) for each in (smaller, larger)]
    return [
        *map(_staleness, (fewer, more), STALENESS.values(), (task.result() for task in stale)),
        *_cold_start(fewer, cold.result()),
    ]


def _staleness(repositories, minutes, found):
    return Figure(
        f"Staleness with no webhooks, {repositories:,} repositories",
        f"at worst {found.worst:.0f} s of {found.edits} edits and {found.flips} checks;"
        f" {found.share:.0%} of the budget, {found.refused} refused",
        f"a sweep every {found.interval:.0f} s",
        f"{minutes} minutes, on half the budget",
        found.worst <= 60 * minutes and found.share <= 0.5 and not found.refused,
    )


def _cold_start(repositories, found):
    return [
        Figure(
            f"Cold start of {repositories} repositories",
            f"{found.warm.points:,} points; {found.with_history.points:,} with 90 days of finished"
            f" work, in {found.pages:,} pages; {found.refused} refused",
            target=f"within {POINTS_AN_HOUR:,} points; none refused",
            met=found.with_history.points <= POINTS_AN_HOUR and not found.refused,
        ),
        Figure(
            "The same: from launch to the first cards",
            f"{found.first_cards.at:.1f} s",
            target="10 s",
            met=found.first_cards.at <= 10,
        ),
        Figure(
            "The same: webhook to card, throughout",
            f"at worst {found.worst_delivery:.1f} s of {found.deliveries}",
            target="each within 10 s",
            met=found.worst_delivery <= 10,
        ),
    ]
