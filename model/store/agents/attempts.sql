-- name: select
SELECT attempt.id, place, heard_at, attempt.started_at, ended_at, outcome, error,
       job_id, job.agent, phase, detail, requeued, cause, follows_up,
       EXISTS (SELECT FROM attempt any_attempt WHERE any_attempt.job_id = job.id
               AND any_attempt.started_at IS NOT NULL) AS job_has_started,
       item_id, item.connection_id, item.provider_id,
       item.scope_provider_id, item.repo, item.sigil, item.number,
       coalesce(scope.enabled, false) AS in_enabled_scope,
       coalesce(scope.enabled OR scope.left_out, false)
           AND (NOT item.erased OR item.purge_due_at IS NOT NULL) AS may_await_scope
FROM attempt
JOIN job ON job.id = attempt.job_id
JOIN item ON item.id = job.item_id
LEFT JOIN scope ON scope.id = item.scope_id

-- name: has_lapsed
WHERE ended_at IS NULL AND attempt.lease_until < clock_timestamp() AND item.connection_id = $1

-- name: reserve
-- The tenant's lock puts claims in line; the index on live attempts would refuse a second one.
WITH taken AS (
    UPDATE job SET phase = 'PREPARING', detail = NULL, not_before = NULL
    WHERE NOT EXISTS (SELECT FROM agent WHERE name = $1 AND paused) AND id = (
        SELECT job.id FROM job JOIN item ON item.id = job.item_id
        WHERE finished_at IS NULL AND phase = 'QUEUED' AND job.agent = $1
          AND item.connection_id = ANY($2::uuid[])
          AND coalesce(not_before <= clock_timestamp(), true)
        ORDER BY {order} LIMIT 1
    )
    RETURNING id, item_id, attempts
), made AS (
    INSERT INTO attempt (job_id, place, runner, digest, claimed_at, lease_until)
    SELECT id, attempts + 1, $3, $4, clock_timestamp(), clock_timestamp() + $5::interval FROM taken
)
SELECT item_id FROM taken

-- name: set_lease
UPDATE attempt SET lease_until = clock_timestamp() + $2::interval WHERE id = $1

-- name: renew
-- A lease that has lapsed may be renewed until it is expired, since nobody else can have the job.
UPDATE attempt SET
    heard_at = clock_timestamp(), cost_usd = coalesce($4, cost_usd),
    output = CASE WHEN erased THEN '' ELSE coalesce($3, output) END,
    input_tokens = coalesce($5, input_tokens), output_tokens = coalesce($6, output_tokens),
    lease_until = CASE phase WHEN 'STOPPING' THEN lease_until
                  ELSE clock_timestamp() + $2::interval END
FROM job
WHERE digest = $1 AND ended_at IS NULL AND job.id = attempt.job_id

-- name: start
WITH started AS (UPDATE attempt SET started_at = now(), directory = $3 WHERE id = $1)
UPDATE job SET phase = 'WORKING', attempts = attempts + 1 WHERE id = $2
RETURNING item_id, (
    SELECT outcome FROM attempt WHERE job_id = $2 AND started_at IS NOT NULL
    ORDER BY serial DESC LIMIT 1
) AS last_outcome

-- name: end
WITH ended AS (
    UPDATE attempt SET
        ended_at = clock_timestamp(), outcome = $4, summary = $5, error = $6, exit_code = $7,
        output = coalesce($8, output), cost_usd = coalesce($9, cost_usd),
        input_tokens = coalesce($10, input_tokens), output_tokens = coalesce($11, output_tokens)
    WHERE id = $1
)
UPDATE job SET attempts = $3 WHERE id = $2 RETURNING item_id

-- name: cost
SELECT cost_usd FROM attempt WHERE id = $1
