-- name: add
INSERT INTO write_back (job_id, kind, body)
SELECT $1, kind, body FROM unnest($2::text[], $3::text[])
    WITH ORDINALITY AS given (kind, body, place)
ORDER BY place

-- name: drop_unsent
-- A move that was begun is seen through, since its echo must still be known for Laneway's own.
UPDATE write_back SET status = 'DROPPED', error = $2
WHERE job_id = ANY($1::uuid[]) AND status = 'PENDING' AND move IS NULL
  AND (lease_until IS NULL OR lease_until < now())

-- name: claim
-- A ticket has one open job, so taking each job's oldest write-back keeps the ticket's order.
WITH due AS (
    SELECT write_back.id FROM write_back
    JOIN job ON job.id = write_back.job_id JOIN item ON item.id = job.item_id
    WHERE write_back.status = 'PENDING' AND item.connection_id = $1 AND due_at <= now()
      AND (lease_until IS NULL OR lease_until < now())
      AND NOT EXISTS (
          SELECT FROM write_back earlier
          WHERE earlier.job_id = job.id AND earlier.status = 'PENDING'
            AND earlier.position < write_back.position
      )
    ORDER BY position LIMIT $2
    FOR UPDATE OF write_back SKIP LOCKED
)
UPDATE write_back SET lease_until = now() + $3::interval
FROM job JOIN item ON item.id = job.item_id
WHERE write_back.id = ANY(ARRAY(SELECT id FROM due)) AND job.id = write_back.job_id
RETURNING write_back.id, write_back.kind, write_back.body AS text, item.provider_id AS issue_id,
          job.agent, job.state_id, job.requeued

-- name: next_due_in
SELECT extract(epoch FROM min(due_at) - now())::float FROM write_back
WHERE status = 'PENDING' AND due_at > now()

-- name: renew
UPDATE write_back SET lease_until = now() + $2::interval WHERE id = $1 AND lease_until IS NOT NULL

-- name: begin_move
-- A repeat that finds nothing left to edit keeps the record of what the first try wrote.
UPDATE write_back SET move = CASE WHEN $3 OR move IS NULL THEN $2 ELSE move END
WHERE id = $1 AND status = 'PENDING' RETURNING id

-- name: retry_later
-- The delay doubles, with jitter, up to a minute.
UPDATE write_back SET
    due_at = now() + (0.75 + random() / 2)
        * least($3::interval * 2 ^ least(failures, 20), interval '1 minute'),
    failures = failures + 1, error = $2, lease_until = NULL
WHERE id = $1 AND status = 'PENDING'

-- name: close
UPDATE write_back SET status = $2, error = $3, lease_until = NULL
WHERE id = $1 AND status = 'PENDING'
RETURNING job_id

-- name: record_move
-- The snapshot takes on what was written, so that no read, older or newer, shows it as a change.
-- unlogged: no card shows the state in which a job left its ticket.
WITH written AS (
    SELECT job_id, item_id, given.* FROM write_back JOIN job ON job.id = write_back.job_id,
    jsonb_to_record(move) AS given (state_id text, add text[], remove text[])
    WHERE write_back.id = $1 AND move IS NOT NULL
), left_in AS (
    UPDATE job SET state_id = written.state_id FROM written
    WHERE job.id = written.job_id AND written.state_id IS NOT NULL
), snapshot_updated AS (
    UPDATE watch SET
        state_id = coalesce(written.state_id, watch.state_id),
        waiting = ARRAY(SELECT unnest(waiting || add) EXCEPT SELECT unnest(remove)),
        updated_at = $2, read_number = nextval('read_number')
    FROM written WHERE watch.item_id = written.item_id AND watch.updated_at <= $2
)
SELECT connection_id, provider_id, scope_provider_id, repo, sigil, number
FROM written JOIN item ON item.id = written.item_id
