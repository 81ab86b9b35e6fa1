-- name: attempt_of
SELECT attempt.id, job_id, place, heard_at, attempt.started_at, ended_at, outcome, error,
       item_id, job.agent, phase, detail, attempts, requeued,
       item.connection_id, item.provider_id, coalesce(scope.enabled, false) AS enabled
FROM attempt
JOIN job ON job.id = attempt.job_id
JOIN item ON item.id = job.item_id
LEFT JOIN scope ON scope.id = item.scope_id
WHERE attempt.digest = $1

-- name: note_runner
INSERT INTO agent (name, seen_at) VALUES ($1, now())
ON CONFLICT (name, tenant_id) DO UPDATE SET seen_at = now()

-- name: outlook
SELECT count(*) FILTER (WHERE phase <> 'WAITING') AS open,
       min(extract(epoch FROM coalesce(not_before, now()) - now()))
           FILTER (WHERE phase = 'QUEUED')::float AS due_in,
       EXISTS (SELECT FROM agent WHERE name = $1 AND paused) AS paused
FROM job JOIN item ON item.id = job.item_id
WHERE finished_at IS NULL AND job.agent = $1 AND item.connection_id = ANY($2::uuid[])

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

-- name: briefed
-- The run will see all that was done up to this read. A newer read or write of the ticket stands.
WITH seen AS (
    UPDATE watch SET owed = false
    WHERE item_id = (SELECT item_id FROM job WHERE id = $1) AND read_number = $4
)
UPDATE job SET state_id = $2
WHERE id = $1 AND (state_id IS NULL OR NOT EXISTS (
    SELECT FROM watch WHERE watch.item_id = job.item_id AND updated_at > $3
))

-- name: lease
UPDATE attempt SET lease_until = clock_timestamp() + $2::interval WHERE id = $1

-- name: forget
DELETE FROM attempt WHERE id = $1
