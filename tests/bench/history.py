"""A mirror with 90 days of work in it: issues, pull requests, links and agents' jobs."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from laneway.migrate import migrate
from model.services.changes import recompute
from model.store.db.database import Database
from tests.bench.postgres import connected, tidy
from tests.rig import open_rig


@dataclass(frozen=True)
class Shape:
    items: int
    teams: int = 50
    repos: int = 300

    @property
    def issues(self):
        return self.items * 6 // 10


# Each scope's one real item is the pattern for its others. Squaring a random number makes the first
# teams, labels and projects much larger than the last.
_ISSUES = """
CREATE TEMP TABLE filed AS
SELECT n, md5('issue' || n)::uuid AS id, floor({teams} * random() ^ 2)::int AS team,
       now() - random() * interval '90 days' AS last_at,
       interval '300 hours' * random() ^ 3 AS took,
       CASE WHEN n % 20 < 15 THEN 'COMPLETED' WHEN n % 20 = 15 THEN 'CANCELLED'
            WHEN n % 20 = 16 THEN 'STARTED' ELSE 'BACKLOG' END AS stage
FROM generate_series(2, {issues} - {teams} + 1) n;
ANALYZE filed;

INSERT INTO item SELECT (made).* FROM (SELECT jsonb_populate_record(pattern, jsonb_build_object(
    'id', filed.id, 'provider_id', 'issue' || n, 'number', n, 'key', repo || sigil || n,
    'title', 'Issue ' || n, 'body', repeat(md5(n::text), 30), 'stage', filed.stage, 'history', NULL,
    'created_at', last_at - took - interval '3 days', 'updated_at', last_at,
    'started_at', CASE WHEN filed.stage <> 'BACKLOG' THEN last_at - took END,
    'closed_at', CASE WHEN filed.stage IN ('COMPLETED', 'CANCELLED') THEN last_at END,
    'labels', ARRAY[
        (ARRAY['feature', 'bug', 'polish', 'chore', 'docs', 'support', 'security'])
            [1 + floor(7 * random() ^ 2)],
        'area ' || floor(40 * random() ^ 2)
    ],
    'project', CASE WHEN n % 3 > 0 THEN jsonb_build_object(
        'id', chosen.id, 'key', chosen.id, 'name', 'Project ' || chosen.id
    ) END,
    'parent_provider_id', CASE WHEN n % 7 = 0 THEN 'issue' || n / 70 * 70 + 2 END
)) AS made
FROM filed JOIN item pattern ON pattern.key = 'T' || team || '-1',
     LATERAL (SELECT (team * 3 + n % 5)::text AS id) chosen
OFFSET 0) once;
"""
# Four in five close an issue. A team works mostly in six repositories, and now and then in any.
_PULLS = """
CREATE TEMP TABLE opened AS
SELECT pull.n, md5('pull' || pull.n)::uuid AS id, filed.id AS issue_id, filed.n AS issue, team,
       pull.n % 5 > 0 AS closes, stage <> 'STARTED' AS is_merged, last_at, took,
       'acme/r' || CASE WHEN pull.n % 11 = 0 THEN floor({repos} * random() ^ 2)::int
                        ELSE (team * 6 + floor(6 * random() ^ 2)::int) % {repos} END AS repo
FROM generate_series(2, {items} - {issues} - {repos} + 1) AS pull (n)
JOIN (SELECT *, row_number() OVER (ORDER BY n) AS place FROM filed WHERE stage <> 'BACKLOG') filed
    ON place = 1 + pull.n * 9 / 10;
ANALYZE opened;

INSERT INTO item SELECT (made).* FROM (SELECT jsonb_populate_record(pattern, jsonb_build_object(
    'id', opened.id, 'provider_id', 'pull' || n, 'number', n, 'key', opened.repo || '#' || n,
    'title', CASE WHEN n % 200 = 0 THEN 'Revert "fix: change ' || n - 1 || '"'
                  ELSE (ARRAY['fix: ', 'feat: ', ''])[1 + n % 3] || 'change ' || n END,
    'body', repeat(md5(n::text), 30), 'stage', CASE WHEN is_merged THEN 'COMPLETED' ELSE 'OPEN' END,
    'created_at', last_at - took / 2, 'updated_at', last_at,
    'closed_at', CASE WHEN is_merged THEN last_at END,
    'pull', pattern.pull || jsonb_build_object(
        'state', CASE WHEN is_merged THEN 'MERGED' ELSE 'OPEN' END, 'head_ref', 'work-' || n,
        'additions', floor(2000 * random() ^ 4), 'deletions', floor(500 * random() ^ 4),
        'first_review_requested_at', last_at - took * 0.4,
        'first_reviewed_at', CASE WHEN is_merged THEN last_at - took * 0.3 * random() END
    )
)) AS made
FROM opened JOIN item pattern ON pattern.key = opened.repo || '#1'
OFFSET 0) once;
"""
# One issue in twenty is related to another, which is mostly of another team.
_LINKS = """
INSERT INTO link (
    tenant_id, owner_id, other_id, other_key, other_host, other_repo, other_sigil, other_number,
    origin, relation, rank
)
SELECT other.tenant_id, owner_id, other.id, other.key, '', other.repo, '-', other.number,
       'TEXT', relation, 42
FROM (
    SELECT id, issue_id, 'CLOSES' FROM opened WHERE closes
    UNION ALL
    SELECT id, md5('issue' || n + 1)::uuid, 'RELATES' FROM filed WHERE n % 20 = 3
) AS stated (owner_id, other_id, relation)
JOIN item other ON other.id = other_id;
"""
# An agent wrote one pull request in eight, and half of those needed a second job.
_JOBS = """
CREATE TEMP TABLE delegated AS
SELECT opened.*, 'agent-' || n % 3 AS agent, pull.tenant_id, pull.connection_id, scope_provider_id
FROM opened JOIN item pull USING (id) WHERE closes AND n % 8 = 7;

INSERT INTO job (tenant_id, id, item_id, agent, phase, ending, cause, detected_at, finished_at)
SELECT tenant_id, md5(cause || n)::uuid, issue_id, agent, 'FINISHED',
       CASE WHEN n % 17 = 0 THEN 'BLOCKED' ELSE 'DONE' END, cause, last_at - took, last_at
FROM delegated, unnest(ARRAY['TICKET', 'REVIEW']) AS cause WHERE cause = 'TICKET' OR n % 16 = 7;

INSERT INTO attempt (
    tenant_id, job_id, digest, place, runner, lease_until, claimed_at, started_at, ended_at,
    outcome, output, cost_usd
)
SELECT tenant_id, id, id, 1, 'runner', finished_at, detected_at, detected_at, finished_at, 'REVIEW',
       repeat(md5(id::text), 40), CASE WHEN agent <> 'agent-0' THEN 3 * random() END
FROM job;

INSERT INTO agent_pull (
    tenant_id, item_id, agent, connection_id, scope_provider_id, branch, base, pushed_sha, sigil,
    number, state
)
SELECT tenant_id, issue_id, agent, connection_id, scope_provider_id, 'work-' || n, 'main', '', '#',
       n, CASE WHEN is_merged THEN 'MERGED' ELSE 'OPEN' END
FROM delegated;
"""


@asynccontextmanager
async def history_of(url, shape):
    """A rig on this empty database. Laneway's own recompute works out all that it derives."""
    await migrate(url)
    linear, github = LinearSimulator(), GitHubSimulator()
    scopes = {
        "linear": [f"T{number}" for number in range(shape.teams)],
        "github": [f"acme/r{number}" for number in range(shape.repos)],
    }
    async with linear, github:
        for scope in scopes["linear"]:
            linear.add_scope(scope)
            linear.create_issue(scope, progress="started")
        for scope in scopes["github"]:
            github.add_scope(scope)
            github.open_pull(scope)
        async with (
            Database.open(url) as database,
            open_rig(database, url, [linear, github], scopes=scopes) as rig,
        ):
            await rig.query("mutation { importTeams { id } }")
            assert await rig.sync() == {}
            async with connected(url) as connection:
                for script in ("SELECT setseed(0.5);", _ISSUES, _PULLS, _LINKS, _JOBS):
                    await connection.execute(script.format(issues=shape.issues, **vars(shape)))
                    await connection.execute("ANALYZE")
            await recompute(rig.store, "the benchmark")
            await tidy(url)
            yield rig
