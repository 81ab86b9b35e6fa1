-- name: one
SELECT job.*, item.key, item.connection_id, item.provider_id
FROM job JOIN item ON item.id = job.item_id WHERE job.id = $1

-- name: queue_owed
WITH queued AS (
    INSERT INTO job (item_id, agent)
    SELECT item_id, agent FROM watch WHERE item_id = ANY($1::uuid[]) AND owed AND action = 'RUN'
    ON CONFLICT (item_id) WHERE finished_at IS NULL DO NOTHING
    RETURNING item_id
)
UPDATE watch SET owed = false WHERE item_id IN (SELECT item_id FROM queued) RETURNING item_id

-- name: requeue
INSERT INTO job (item_id, agent, requeued) VALUES ($1, $2, true) RETURNING id

-- name: enter
UPDATE job SET phase = $3, detail = given.detail, not_before = now() + $4::interval
FROM unnest($1::uuid[], $2::text[]) AS given (id, detail)
WHERE job.id = given.id
RETURNING item_id

-- name: write_back
INSERT INTO write_back (job_id, kind, body)
SELECT $1, kind, body FROM unnest($2::text[], $3::text[]) WITH ORDINALITY AS given (kind, body, place)
ORDER BY place

-- name: drop_unsent
-- A move that was begun is seen through: its echo must still be known for Laneway's own.
UPDATE write_back SET status = 'DROPPED', error = 'the job was cancelled'
WHERE job_id = ANY($1::uuid[]) AND status = 'PENDING' AND move IS NULL
  AND (lease_until IS NULL OR lease_until < now())

-- name: end
UPDATE job SET phase = 'REPORTING', ending = $3, detail = given.detail, not_before = NULL
FROM unnest($1::uuid[], $2::text[]) AS given (id, detail)
WHERE job.id = given.id
RETURNING item_id

-- name: finish_reported
UPDATE job SET phase = 'FINISHED', finished_at = now() FROM item
WHERE job.id = ANY($1::uuid[]) AND phase = 'REPORTING' AND item.id = job.item_id
  AND NOT EXISTS (SELECT FROM write_back WHERE job_id = job.id AND status = 'PENDING')
RETURNING item.id, connection_id, provider_id, scope_provider_id, repo, sigil, number

-- name: forgive
UPDATE watch SET owed = false WHERE item_id = $1

-- name: wake
UPDATE job SET not_before = NULL
WHERE id = $1 AND phase = 'QUEUED' AND 'RELEASED' = (
    SELECT outcome FROM attempt WHERE job_id = job.id ORDER BY serial DESC LIMIT 1
)
RETURNING item_id

-- name: set_paused
INSERT INTO agent (name, paused) SELECT unnest($1::text[]), $2
ON CONFLICT (name, tenant_id) DO UPDATE SET paused = excluded.paused
