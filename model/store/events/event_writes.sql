-- name: in_batch
-- Every statement that adds events is run as this one's first part.
WITH added AS ({insert} RETURNING serial)
INSERT INTO event_batch (last_serial, stamp) SELECT max(serial), $1 FROM added HAVING count(*) > 0
RETURNING last_serial

-- name: add
INSERT INTO event (
    item_id, kind, at, time_source, news, from_lane, to_lane, completed, people, review
)
SELECT item_id, kind, at, time_source, news, from_lane, to_lane, completed, people, review
FROM jsonb_populate_recordset(NULL::event, $2) WITH ORDINALITY ORDER BY ordinality

-- name: add_runs
-- An attempt that never started its command is no run. A job that is blocked has no time of its own
-- until its write-backs have been sent: as news it is of now, and as history of its last attempt.
INSERT INTO event (item_id, kind, at, time_source, news, run_id, agent, outcome, cost_usd)
SELECT item_id, kind, at, 'LANEWAY', $2, run_id, agent, outcome, cost_usd
FROM (
    SELECT job.item_id, job.agent, attempt.id AS run_id, part.*
    FROM attempt JOIN job ON job.id = attempt.job_id, LATERAL (
        VALUES (1, 'RUN_STARTED', started_at, NULL, NULL),
               (2, 'RUN_ENDED', ended_at, outcome, cost_usd)
    ) AS part (place, kind, at, outcome, cost_usd)
    WHERE attempt.id = ANY($3::uuid[]) AND started_at IS NOT NULL AND part.at IS NOT NULL
    UNION ALL
    SELECT item_id, agent, id, 3, 'AGENT_BLOCKED', coalesce(
               finished_at, CASE WHEN $2 THEN clock_timestamp() END,
               (SELECT max(ended_at) FROM attempt WHERE job_id = job.id), detected_at
           ), NULL, NULL
    FROM job
    WHERE ending = 'BLOCKED'
      AND id = ANY($4::uuid[] || ARRAY(SELECT job_id FROM attempt WHERE id = ANY($3)))
) told
WHERE NOT EXISTS (
    SELECT FROM event
    WHERE (event.item_id, event.run_id, event.kind) = (told.item_id, told.run_id, told.kind)
    OFFSET 0
)
ORDER BY at, place

-- name: runs_of
SELECT ARRAY(SELECT id FROM attempt WHERE job_id = ANY(ids)), ids
FROM (SELECT ARRAY(SELECT id FROM job WHERE item_id = ANY($1::uuid[]))) AS jobs (ids)
