-- name: transcripts
-- A stopped or expired attempt has Laneway's own words as its error, as a cancelled job has.
WITH jobs AS (SELECT id FROM job WHERE item_id = ANY($1::uuid[])), attempts AS (
    UPDATE attempt SET erased = true, output = '', summary = NULL, directory = NULL,
        error = CASE WHEN outcome IN ('STOPPED', 'EXPIRED') THEN error END
    WHERE job_id = ANY(ARRAY(TABLE jobs)) AND (
        NOT erased OR output <> '' OR num_nonnulls(summary, directory) > 0
        OR (error IS NOT NULL AND outcome NOT IN ('STOPPED', 'EXPIRED'))
    )
)
UPDATE job SET detail = $2
WHERE item_id = ANY($1) AND detail <> $2
  AND phase <> 'STOPPING' AND ending IS DISTINCT FROM 'CANCELLED'
RETURNING item_id

-- name: outbox
-- Any other body is a lane, a label or an account, by which a write is known for a person's own.
-- What is dropped can be neither closed by a worker that has it, nor retried, so no error follows.
UPDATE write_back SET
    body = CASE WHEN kind IN ('COMMENT', 'OPEN_PULL_REQUEST') THEN '' ELSE body END,
    status = CASE status WHEN 'SENT' THEN status ELSE 'DROPPED' END,
    error = CASE WHEN status <> 'SENT' THEN $2 END,
    seen = NULL, lease_until = NULL
WHERE item_id = ANY($1::uuid[]) AND (
    (kind IN ('COMMENT', 'OPEN_PULL_REQUEST') AND body <> '') OR seen IS NOT NULL
    OR status NOT IN ('SENT', 'DROPPED')
    OR error IS DISTINCT FROM CASE WHEN status <> 'SENT' THEN $2 END
)
RETURNING item_id, job_id
