-- name: put
INSERT INTO runner (agent, name, seen_at, present_until, paused_until, pause_reason)
VALUES ($1, $2, now(), now() + $3::interval, $4, $5)
ON CONFLICT (agent, name, tenant_id) DO UPDATE SET
    seen_at = now(), present_until = excluded.present_until,
    paused_until = excluded.paused_until, pause_reason = excluded.pause_reason

-- name: extend
UPDATE runner SET seen_at = now(), present_until = now() + $3::interval
WHERE agent = $1 AND name = $2

-- name: extend_for_attempt
INSERT INTO runner (agent, name, seen_at, present_until)
SELECT job.agent, attempt.runner, now(), now() + $2::interval
FROM attempt JOIN job ON job.id = attempt.job_id WHERE digest = $1 AND ended_at IS NULL
ON CONFLICT (agent, name, tenant_id) DO UPDATE SET
    seen_at = now(), present_until = excluded.present_until

-- name: prune
DELETE FROM runner WHERE present_until < now() - interval '1 day'

-- name: record_call
INSERT INTO agent (name, seen_at) VALUES ($1, now())
ON CONFLICT (name, tenant_id) DO UPDATE SET seen_at = now()
