-- name: pulls
INSERT INTO agent_pull (
    id, item_id, agent, connection_id, scope_provider_id, branch, base, pushed_sha, pushed_at,
    sigil, number, url, state, head_sha
)
SELECT given.id, ticket.id, given.agent, merged.connection_id, merged.scope_provider_id,
       merged.pull ->> 'head_ref', merged.pull ->> 'base_ref', merged.pull ->> 'head_sha',
       given.pushed_at, merged.sigil, merged.number, merged.url, 'MERGED', merged.pull ->> 'head_sha'
FROM jsonb_to_recordset($1)
     AS given (id uuid, ticket text, key text, agent text, pushed_at timestamptz)
JOIN item ticket ON ticket.key = given.ticket AND ticket.holds_key
JOIN item merged ON merged.key = given.key AND merged.holds_key

-- name: jobs
INSERT INTO job (
    id, item_id, agent, phase, ending, detail, attempts, cause, follows_up, pull_id, detected_at,
    finished_at
)
SELECT job_id, item.id, given.agent, 'FINISHED', given.status, error, 1, cause, cause <> 'TICKET',
       pull_id, given.started_at - interval '2 seconds', ended_at + interval '2 seconds'
FROM jsonb_to_recordset($1) AS given (
    job_id uuid, ticket text, agent text, status text, error text, cause text, pull_id uuid,
    started_at timestamptz, ended_at timestamptz
)
JOIN item ON item.key = given.ticket AND item.holds_key
ORDER BY given.started_at
RETURNING item_id

-- name: attempts
-- No secret has the digest, so nobody can report on these.
INSERT INTO attempt (
    id, job_id, digest, place, runner, claimed_at, lease_until, heard_at, started_at, ended_at,
    outcome, summary, error, exit_code, cost_usd
)
SELECT given.id, job_id, given.id::text, 1, runner, started_at - interval '1 second', ended_at,
       ended_at, started_at, ended_at, outcome, summary, error, 0, cost_usd
FROM jsonb_to_recordset($1) AS given (
    id uuid, job_id uuid, runner text, started_at timestamptz, ended_at timestamptz, outcome text,
    summary text, error text, cost_usd float
)
JOIN job ON job.id = given.job_id
ORDER BY started_at
