-- name: add
INSERT INTO feedback (item_id, id, cause, confirmed, pull_id)
SELECT item_id, id, cause, confirmed, $2
FROM jsonb_to_recordset($1) AS (item_id uuid, id text, cause text, confirmed boolean)
ON CONFLICT (item_id, id) DO NOTHING

-- name: forget_others
-- What waits on a former pull request of the ticket goes too.
DELETE FROM feedback
WHERE item_id = $1 AND job_id IS NULL AND pull_id IS NOT NULL
  AND (id <> ALL($2::text[]) OR ($3 AND NOT confirmed))

-- name: confirm_lasting
UPDATE feedback SET confirmed = noticed_at + $3::interval <= now()
WHERE item_id = $1 AND id = ANY($2::text[]) AND job_id IS NULL AND NOT confirmed
RETURNING CASE WHEN NOT confirmed THEN noticed_at + $3::interval - now() END

-- name: judge_comments
WITH confirmed AS (
    UPDATE feedback SET confirmed = true WHERE item_id = $1 AND id = ANY($2::text[])
)
DELETE FROM feedback WHERE item_id = $1 AND id = ANY($3::text[]) AND job_id IS NULL AND NOT confirmed

-- name: waiting
SELECT item.id AS item_id, watch.agent, item.provider_id, item.scope_provider_id, item.repo,
       item.sigil, item.number, extract(epoch FROM noticed_at + $2::interval - now())::float AS due_in,
       coalesce(causes, '{}') AS causes, coalesce(unread, '{}') AS unread,
       (SELECT id FROM agent_pull WHERE item_id = item.id AND is_latest AND state = 'OPEN') AS pull_id,
       ARRAY(
           SELECT jsonb_build_array(cause, status, follows_up) FROM job
           WHERE item_id = item.id AND (attempts > 0 OR status = 'BLOCKED')
           ORDER BY serial DESC LIMIT 50
       ) AS past_jobs
FROM (
    SELECT item_id, max(noticed_at) AS noticed_at,
           array_agg(DISTINCT cause) FILTER (WHERE confirmed) AS causes,
           array_agg(feedback.id) FILTER (WHERE NOT confirmed AND pull_id IS NULL) AS unread
    FROM feedback
    WHERE job_id IS NULL AND ($3::uuid IS NULL OR item_id = $3)
    GROUP BY item_id
    -- A run's push may have overtaken what waits on its pull request, until that is read again.
    HAVING NOT EXISTS (
        SELECT FROM agent_pull
        WHERE id = ANY(array_agg(feedback.pull_id)) AND after_run AND is_latest
    )
) waiting
JOIN item ON item.id = waiting.item_id
JOIN watch ON watch.item_id = item.id
WHERE item.connection_id = $1 AND takes_feedback
  AND NOT EXISTS (SELECT FROM job WHERE item_id = item.id AND finished_at IS NULL)
ORDER BY due_in

-- name: queue_follow_up
WITH queued AS (
    INSERT INTO job (item_id, agent, cause, pull_id, follows_up) VALUES ($1, $2, $3, $4, true)
    RETURNING id, item_id
), taken AS (
    UPDATE feedback SET job_id = queued.id FROM queued
    WHERE feedback.item_id = $1 AND job_id IS NULL AND confirmed
)
SELECT id, item_id FROM queued

-- name: give_waiting
UPDATE feedback SET job_id = $2 WHERE item_id = $1 AND job_id IS NULL

-- name: give
-- Feedback passes on from a job that never ran.
INSERT INTO feedback AS old (item_id, id, cause, confirmed, job_id)
SELECT DISTINCT ON (id) $1::uuid, id, cause, true, $2::uuid
FROM unnest($3::text[], $4::text[]) AS given (id, cause)
ON CONFLICT (item_id, id) DO UPDATE SET job_id = $2
WHERE old.job_id IS NULL
   OR EXISTS (SELECT FROM job WHERE job.id = old.job_id AND attempts = 0)

-- name: confirmed
SELECT id FROM feedback WHERE item_id = $1 AND confirmed

-- name: of_job
SELECT id FROM feedback WHERE item_id = $1 AND coalesce(job_id, $2) = $2
