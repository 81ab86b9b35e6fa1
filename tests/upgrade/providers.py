"""The providers as they were when `stored_at_0004.sql` was written, with the same ids."""

import itertools
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from unittest import mock
from uuid import UUID

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from tests.support import running

THEN = datetime(2026, 1, 5, tzinfo=UTC)
SCOPES = {
    "linear": ["RIG", "CORE", "OPS"],
    "github": ["acme/web", "acme/*"],
    "gitlab": ["orbit/site"],
    "jira": ["BIZ_PAY", "PAY"],
}
STEPS = "# Stop it\n{code}systemctl stop shop{code}\n# Copy it\n# Start it"
PULLS = [
    {"title": "Retry uploads", "body": "Fixes RIG-1"},
    {"title": "Bump Babel", "branch": "dependabot/npm_and_yarn/babel/core-1.29.6"},
    {"title": "Totals", "branch": "feature/BIZ_PAY-1-totals"},
    {"title": "RIG-2の不具合を修正"},
    {"title": "Elsewhere", "body": "Fixes https://linear.app/another-company/issue/RIG-1"},
    {"title": "Quoted", "body": "<blockquote><blockquote>a</blockquote>Fixes RIG-1</blockquote>"},
    {"title": "Linked by a person"},
    {"title": "By its address", "body": "Fixes https://linear.app/acme/issue/CORE-1/slow"},
]


@asynccontextmanager
async def providers_of(tenant):
    async with AsyncExitStack() as stack:
        ids = (UUID(int=n) for n in itertools.count(1))
        with (
            mock.patch("fixtures.linear.workspace.uuid4", side_effect=ids),
            mock.patch("fixtures.github.world._ids", itertools.count(1)),
        ):
            simulators = [
                await stack.enter_async_context(running(simulator, scopes))
                for simulator, scopes in (
                    (LinearSimulator(), SCOPES["linear"]),
                    (GitHubSimulator(), ["acme/web", "acme/old"]),
                    (GitLabSimulator(), SCOPES["gitlab"]),
                    (JiraSimulator(data_center=True), SCOPES["jira"]),
                )
            ]
            _fill(tenant, *simulators)
        yield simulators


def _fill(tenant, linear, github, gitlab, jira):
    linear.add_member("RIG", "dana")
    for title in (f"Retry uploads for {tenant}", "Moved here", "Archived here", "On ice"):
        linear.create_issue("RIG", title=title, labels=[title.lower()], at=THEN)
    for team in ("CORE", "OPS"):
        linear.create_issue(team, title="Slow", assignee="dana", at=THEN)
    for fields in PULLS:
        github.open_pull("acme/web", at=THEN, **fields)
    github.create_issue("acme/old", title="Forgotten", at=THEN)
    gitlab.create_issue("orbit/site", title="Moved here too", at=THEN)
    for project in SCOPES["jira"]:
        jira.create_issue(project, title="Move the shop", body=STEPS, at=THEN)
