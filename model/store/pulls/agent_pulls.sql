-- name: select
SELECT pull.id, item_id, agent, pull.connection_id, url, state, branch, base, pushed_sha,
       former_sha, now() - pushed_at AS since_push, base_sha, undecided, reads,
       NULL AS provider_id, scope_provider_id, scope.repo, sigil, number,
       after_run OR EXISTS (
           SELECT FROM job WHERE job.item_id = pull.item_id AND phase = 'WORKING'
       ) AS has_had_run
FROM agent_pull pull
JOIN scope ON (scope.connection_id, scope.provider_id) = (pull.connection_id, scope_provider_id)
WHERE is_latest AND number IS NOT NULL AND scope.enabled

-- name: supersede
UPDATE agent_pull SET is_latest = false, due_at = NULL
WHERE item_id = $1 AND is_latest AND (
    (connection_id, scope_provider_id, branch) <> ($2, $3, $4) OR state <> 'OPEN'
)

-- name: record_push
WITH pushed AS (
    UPDATE agent_pull SET
        agent = $5, base = $6, pushed_sha = $7, pushed_at = now(),
        former_sha = nullif(head_sha, $7)
    WHERE item_id = $1 AND is_latest
    RETURNING id, url
), made AS (
    INSERT INTO agent_pull (item_id, connection_id, scope_provider_id, branch, agent, base, pushed_sha)
    SELECT $1, $2, $3, $4, $5, $6, $7 WHERE NOT EXISTS (SELECT FROM pushed)
    RETURNING id, url
)
SELECT * FROM pushed UNION ALL SELECT * FROM made

-- name: set_job
UPDATE job SET pull_id = $2 WHERE id = $1 AND pull_id IS DISTINCT FROM $2 RETURNING item_id

-- name: pushed_branch
SELECT pull.id, scope.repo AS scope, pull.scope_provider_id, branch, base, pull.agent,
       item.repo, item.sigil, item.number, item.url,
       CASE WHEN NOT item.erased THEN item.title END AS title,
       item.presence IN ('DELETED', 'TRASHED') AS is_ticket_deleted,
       item.connection_id = pull.connection_id AS is_local,
       (SELECT summary FROM attempt WHERE job_id = job.id ORDER BY serial DESC LIMIT 1)
FROM write_back entry
JOIN job ON job.id = entry.job_id
JOIN agent_pull pull ON pull.id = job.pull_id
JOIN item ON item.id = pull.item_id
JOIN scope ON (scope.connection_id, scope.provider_id) = (pull.connection_id, pull.scope_provider_id)
WHERE entry.id = $1 AND scope.enabled

-- name: record_opening
-- The first read finds out whether it is still open.
UPDATE agent_pull SET sigil = $2, number = $3, url = $4, state = 'OPEN',
    due_at = CASE WHEN is_latest THEN now() END
WHERE id = $1

-- name: claim
WITH due AS (
    SELECT pull.id FROM agent_pull pull
    JOIN scope ON (scope.connection_id, scope.provider_id) = (pull.connection_id, scope_provider_id)
    WHERE pull.connection_id = $1 AND due_at <= now() AND scope.enabled
      AND (pull.lease_until IS NULL OR pull.lease_until < now())
    ORDER BY due_at LIMIT $2
    FOR UPDATE OF pull SKIP LOCKED
)
UPDATE agent_pull pull SET
    reads = reads + 1, lease_until = now() + $3::interval, due_at = now() + $3::interval
FROM due WHERE pull.id = due.id
RETURNING pull.id

-- name: next_due_in
SELECT extract(epoch FROM min(due_at) - now())::float FROM agent_pull
WHERE connection_id = $1 AND due_at > now()

-- name: lock
SELECT FROM agent_pull WHERE id = $1 AND reads = $2 AND is_latest FOR UPDATE

-- name: release
-- A due time before the lease's end was set during the read, and asks for another.
UPDATE agent_pull SET
    lease_until = NULL, error = $4,
    due_at = CASE WHEN state = 'MERGED' THEN NULL WHEN due_at < lease_until THEN due_at
             ELSE now() + $3::interval END
WHERE id = $1 AND reads = $2 AND is_latest

-- name: record_read
UPDATE agent_pull SET
    state = $2, url = $3, head_sha = $4, base_sha = $5, undecided = $6, after_run = false
WHERE id = $1

-- name: read_soon
UPDATE agent_pull SET due_at = least(due_at, now())
WHERE connection_id = $1 AND is_latest AND state <> 'MERGED' AND (
    (scope_provider_id, number) IN (SELECT * FROM unnest($2::text[], $3::bigint[]))
    OR (state = 'OPEN' AND scope_provider_id = ANY($4::text[]))
)
RETURNING id

-- name: try_now
UPDATE agent_pull SET due_at = now()
WHERE id = ANY(ARRAY(
    SELECT id FROM agent_pull
    WHERE connection_id = $1 AND error IS NOT NULL AND due_at > now() AND lease_until IS NULL
    FOR UPDATE SKIP LOCKED
))

-- name: read_after_run
-- A read that is under way began before the run's push, so its result is not stored.
UPDATE agent_pull SET after_run = true, due_at = now(), lease_until = NULL, reads = reads + 1
WHERE item_id = $1 AND is_latest AND state = 'OPEN'
RETURNING connection_id

-- name: repository
SELECT repo, provider_id FROM scope
WHERE connection_id = $1 AND enabled AND provider_id IS NOT NULL
  AND (repo = $2 OR $2 = ANY(former_repos))
ORDER BY repo <> $2 LIMIT 1

-- name: of_jobs
SELECT job.id, pull.url, pull.error, (
    SELECT item.id FROM scope JOIN item ON item.key = scope.repo || pull.sigil || pull.number
    WHERE (scope.connection_id, scope.provider_id) = (pull.connection_id, pull.scope_provider_id)
      AND item.scope_id = scope.id AND holds_key
) AS item_id
FROM job JOIN agent_pull pull ON pull.id = job.pull_id WHERE job.id = ANY($1::uuid[])

-- name: ticket
SELECT item.repo AS team, job.id AS job_id, job.phase,
       coalesce(job.follows_up AND job.pull_id = $2, false) AS follows_up,
       EXISTS (SELECT FROM attempt WHERE job_id = job.id AND started_at IS NOT NULL) AS has_started,
       ARRAY(SELECT id FROM feedback WHERE item_id = $1 AND job_id = job.id) AS feedback_ids
FROM item LEFT JOIN job ON job.item_id = item.id AND job.finished_at IS NULL
WHERE item.id = $1
