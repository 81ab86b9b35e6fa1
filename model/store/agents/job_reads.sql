-- name: in_order
-- Work in progress comes first, and the rest follows by priority and age.
item.stage <> 'STARTED',
array_position(ARRAY['URGENT', 'HIGH', 'MEDIUM', 'LOW', 'NONE'], item.priority),
item.created_at, item.number, item.id

-- name: runs_today
SELECT count(*) FROM job JOIN attempt ON attempt.job_id = job.id
WHERE item_id = {item} AND started_at > now() - interval '1 day' AND outcome <> 'RELEASED'

-- name: columns
job.id, job.item_id, job.agent, job.status, job.attempts, job.detail, job.cause, job.detected_at,
job.finished_at, CASE WHEN job.not_before > now() THEN job.not_before END AS not_before,
CASE WHEN job.not_before > now() THEN 'WAITING' ELSE job.phase END AS phase,
item.provider, item.provider_id AS issue_id, item.key AS identifier, item.title, item.url,
item.project ->> 'name' AS project_name, item.repo AS team_key,
coalesce(
    item.status ->> 'name',
    CASE WHEN item.stage IN ('COMPLETED', 'CANCELLED') THEN 'Closed' ELSE 'Open' END
) AS state,
item.assignees -> 0 ->> 'email' AS assignee_email, item.labels, item.priority

-- name: by_id
SELECT {columns} FROM job JOIN item ON item.id = job.item_id WHERE job.id = ANY($1::uuid[])

-- name: listed
WITH wanted AS NOT MATERIALIZED (
    SELECT * FROM job
    WHERE ($1::text[] IS NULL OR status = ANY($1)) AND ($2::text IS NULL OR agent = $2)
      AND ($3::uuid[] IS NULL OR item_id = ANY($3))
)
SELECT {columns} FROM (
    SELECT * FROM wanted WHERE finished_at IS NULL
    UNION ALL
    (SELECT * FROM wanted WHERE finished_at IS NOT NULL ORDER BY finished_at DESC LIMIT $4)
) job JOIN item ON item.id = job.item_id
ORDER BY job.finished_at DESC NULLS FIRST, job.status <> 'RUNNING',
         job.phase = 'WAITING' OR coalesce(job.not_before > now(), false), {order}
LIMIT $4

-- name: badges
SELECT DISTINCT ON (item_id) item_id, id, agent, status, attempts FROM job
WHERE item_id = ANY($1::uuid[])
ORDER BY item_id, serial DESC

-- name: attempts
SELECT latest.id, job_id, place AS number, runner, directory, claimed_at, started_at, ended_at,
       outcome, summary, error, exit_code,
       CASE WHEN num_nonnulls(cost_usd, input_tokens, output_tokens) > 0 THEN jsonb_build_object(
           'cost_usd', cost_usd, 'input_tokens', input_tokens, 'output_tokens', output_tokens
       ) END AS usage,
       CASE WHEN $3 THEN output ELSE '' END AS output, NOT $3 AND output <> '' AS output_hidden
FROM (SELECT DISTINCT unnest($1::uuid[]) AS id) job, LATERAL (
    SELECT * FROM attempt WHERE job_id = job.id ORDER BY serial DESC LIMIT $2
) latest
ORDER BY serial

-- name: last_summary
-- A release says nothing of the work, unless the agent left a summary.
SELECT coalesce(summary, error) FROM job JOIN attempt ON attempt.job_id = job.id
WHERE item_id = $1 AND ended_at IS NOT NULL AND (outcome <> 'RELEASED' OR summary IS NOT NULL)
ORDER BY attempt.serial DESC LIMIT 1

-- name: agents
SELECT given.name, given.accounts, given.accounts[1] AS identity,
       coalesce(agent.paused, false) AS paused, open.pending, open.running,
       greatest(
           agent.seen_at, open.heard_at,
           (SELECT max(seen_at) FROM runner WHERE runner.agent = given.name)
       ) AS last_seen_at,
       ARRAY(
           SELECT DISTINCT repo FROM baseline JOIN scope ON scope.id = baseline.scope_id
           WHERE baseline.identity = ANY(given.accounts) AND enabled ORDER BY repo
       ) AS baselined
FROM ROWS FROM (jsonb_to_recordset($1) AS (name text, accounts text[]))
     WITH ORDINALITY AS given (name, accounts, place)
LEFT JOIN agent ON agent.name = given.name,
LATERAL (
    SELECT count(*) FILTER (WHERE status = 'PENDING') AS pending,
           count(*) FILTER (WHERE status = 'RUNNING') AS running, max(heard_at) AS heard_at
    FROM job LEFT JOIN attempt ON attempt.job_id = job.id AND ended_at IS NULL
    WHERE finished_at IS NULL AND job.agent = given.name
) open
ORDER BY given.place

-- name: runners
SELECT agent, name, CASE WHEN paused_until > now() THEN paused_until END AS paused_until,
       CASE WHEN paused_until > now() THEN pause_reason END AS pause_reason
FROM runner WHERE agent = ANY($1::text[]) AND present_until > now() ORDER BY name

-- name: idle
-- Until a job's move has been read back, the verdict is on the state that the ticket has left.
SELECT item_id, watch.agent, action = 'RUN' AS executable,
       why, EXISTS (SELECT FROM job WHERE job.item_id = watch.item_id) AS has_had_job
FROM watch JOIN item ON item.id = watch.item_id JOIN scope ON scope.id = item.scope_id
WHERE ($1::text[] IS NULL OR watch.agent = ANY($1)) AND ($2::uuid[] IS NULL OR item_id = ANY($2))
  AND action <> 'STOP' AND enabled AND misses < 2
  AND NOT EXISTS (SELECT FROM job WHERE job.item_id = watch.item_id AND finished_at IS NULL)
  AND NOT (item.updated_at < watch.updated_at AND EXISTS (
      SELECT FROM pending_read read
      WHERE (read.connection_id, read.token) = (item.connection_id, item.provider_id) AND read.waiting
  ))
ORDER BY action = 'LEAVE', action, {order}
LIMIT $3

-- name: assigned
SELECT item.id FROM card JOIN item ON item.id = card.item_id JOIN scope ON scope.id = item.scope_id
WHERE enabled AND misses < 2 AND presence = 'PRESENT' AND stage NOT IN ('COMPLETED', 'CANCELLED')
  AND item.kind = 'ISSUE' AND EXISTS (
      SELECT FROM unnest($1::text[], $2::text[]) AS agent (account, provider)
      WHERE agent.provider = item.provider
        AND card.assignees && ARRAY[account, lower(item.provider) || ':' || account]
  )

-- name: unclaimed
SELECT item.assignees FROM item JOIN card ON card.item_id = item.id
WHERE item.id = ANY($1::uuid[]) AND item.kind = 'ISSUE' AND $2 = ANY(card.labels)
  AND card.state NOT IN ('DONE', 'ARCHIVED')
  AND NOT EXISTS (SELECT FROM watch WHERE watch.item_id = item.id)

-- name: other_names
-- A former name that another scope has taken no longer stands for this one.
SELECT EXISTS (
           SELECT FROM item other WHERE other.key = item.key AND other.holds_key AND other.id <> item.id
       ) AS shares_key,
       ARRAY(
           SELECT unnest(former_repos) FROM scope WHERE scope.id = item.scope_id
           EXCEPT SELECT repo FROM scope ORDER BY 1
       ) AS former_team_keys
FROM job JOIN item ON item.id = job.item_id WHERE job.id = $1

-- name: with_jobs
SELECT item.id, item.key, item.connection_id, item.provider_id, item.scope_provider_id, item.repo,
       item.sigil, item.number, watch.agent, watch.action, watch.why, job.id AS job_id, job.agent AS job_agent
FROM item
LEFT JOIN watch ON watch.item_id = item.id
LEFT JOIN job ON job.item_id = item.id AND job.finished_at IS NULL
WHERE item.id = ANY($1::uuid[])
ORDER BY {order}

-- name: fingerprint
-- Every step of a job moves the revision. The other parts can change without one.
SELECT md5(concat_ws(
    '/',
    (SELECT revision FROM log_head),
    (SELECT string_agg(concat(name, paused, seen_at), ',' ORDER BY name) FROM agent),
    (SELECT string_agg(
         concat(agent, name, CASE WHEN paused_until > now() THEN paused_until END), ','
         ORDER BY agent, name
     ) FROM runner WHERE present_until > now()),
    (SELECT max(heard_at) FROM attempt WHERE ended_at IS NULL),
    (SELECT concat(count(*), ' ', sum(failures)) FROM write_back WHERE status = 'PENDING'),
    (SELECT concat(count(*), ' ', sum(claims)) FROM write_back WHERE status = 'DEAD_LETTER'),
    (SELECT count(*) FROM job WHERE finished_at IS NULL AND not_before > now()),
    (SELECT concat(count(*), max(read_number)) FROM watch),
    (SELECT string_agg(error, ',' ORDER BY id) FROM agent_pull WHERE due_at IS NOT NULL),
    (SELECT count(*) FROM attempt WHERE claimed_at > now() - interval '1 day'),
    (SELECT count(*) FROM baseline)
))
