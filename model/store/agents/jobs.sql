-- name: one
SELECT job.id, item_id, item.key, item.connection_id, job.agent, phase, job.status,
       provider_id, scope_provider_id, repo, sigil, number
FROM job JOIN item ON item.id = job.item_id WHERE job.id = $1

-- name: queue_state
SELECT count(*) FILTER (WHERE phase <> 'WAITING') AS open,
       min(extract(epoch FROM coalesce(not_before, now()) - now()))
           FILTER (WHERE phase = 'QUEUED')::float AS due_in,
       EXISTS (SELECT FROM agent WHERE name = $1 AND paused) AS paused
FROM job JOIN item ON item.id = job.item_id
WHERE finished_at IS NULL AND job.agent = $1 AND item.connection_id = ANY($2::uuid[])

-- name: queue_needed_runs
WITH queued AS (
    INSERT INTO job (item_id, agent, cause)
    SELECT item_id, agent, CASE WHEN EXISTS (
        SELECT FROM feedback
        WHERE feedback.item_id = watch.item_id AND job_id IS NULL AND pull_id IS NULL
    ) THEN 'COMMENT' ELSE 'TICKET' END
    FROM watch WHERE item_id = ANY($1::uuid[]) AND owed AND action = 'RUN'
    ON CONFLICT (item_id) WHERE finished_at IS NULL DO NOTHING
    RETURNING item_id
)
UPDATE watch SET owed = false WHERE item_id IN (SELECT item_id FROM queued) RETURNING item_id

-- name: queue_again
INSERT INTO job (item_id, agent, requeued) VALUES ($1, $2, true) RETURNING id, item_id

-- name: set_phases
UPDATE job SET phase = given.phase, detail = given.detail, not_before = now() + given.delay,
    ending = coalesce(given.ending, job.ending)
FROM unnest($1::uuid[], $2::text[], $3::text[], $4::interval[], $5::text[])
    AS given (id, phase, detail, delay, ending)
WHERE job.id = given.id
RETURNING item_id

-- name: finish_reported
UPDATE job SET phase = 'FINISHED', finished_at = now() FROM item
WHERE job.id = ANY($1::uuid[]) AND phase = 'REPORTING' AND item.id = job.item_id
  AND NOT EXISTS (SELECT FROM write_back WHERE job_id = job.id AND status = 'PENDING')
RETURNING item_id, connection_id, provider_id, scope_provider_id, repo, sigil, number

-- name: end_release
UPDATE job SET not_before = NULL
WHERE id = $1 AND phase = 'QUEUED' AND 'RELEASED' = (
    SELECT outcome FROM attempt WHERE job_id = job.id ORDER BY serial DESC LIMIT 1
)
RETURNING item_id

-- name: set_paused
INSERT INTO agent (name, paused) SELECT unnest($1::text[]), $2
ON CONFLICT (name, tenant_id) DO UPDATE SET paused = excluded.paused

-- name: prune
-- A ticket's latest job stays, since it marks the ticket as handed back.
-- unlogged: a card shows only the latest job.
DELETE FROM job WHERE finished_at < now() - $1::interval AND EXISTS (
    SELECT FROM job later WHERE later.item_id = job.item_id AND later.serial > job.serial
)

-- name: prune_text
-- The figures need only a job's times, outcome and cost.
WITH old AS (
    SELECT id FROM job WHERE finished_at < now() - $1::interval AND EXISTS (
        SELECT FROM job later WHERE later.item_id = job.item_id AND later.serial > job.serial
    )
), entries AS (
    DELETE FROM write_back WHERE job_id IN (SELECT id FROM old)
)
UPDATE attempt SET output = '', summary = NULL
WHERE job_id IN (SELECT id FROM old) AND (output <> '' OR summary IS NOT NULL)
