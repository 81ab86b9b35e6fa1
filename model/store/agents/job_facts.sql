-- name: hand_backs
SELECT job.id, item.repo AS team, last.outcome, coalesce(last.summary ~ '\S', false) AS has_summary,
       CASE item.stage WHEN 'COMPLETED' THEN item.status ->> 'id' END AS completed_in,
       (SELECT CASE write_back.status WHEN 'SENT' THEN move END FROM write_back
        WHERE job_id = job.id AND kind = 'MOVE' ORDER BY position DESC LIMIT 1) AS move
FROM job JOIN item ON item.id = job.item_id, LATERAL (
    SELECT outcome, summary FROM attempt WHERE job_id = job.id ORDER BY serial DESC LIMIT 1
) last
WHERE job.id = ANY($1::uuid[]) AND job.status = 'DONE'

-- name: blocked_tickets
SELECT item.id, item.repo AS team, coalesce(item.status ->> 'name', '') AS status, watch.state_id,
       latest.state_id AS left_in
FROM watch JOIN item ON item.id = watch.item_id, LATERAL (
    SELECT agent, status, state_id FROM job WHERE job.item_id = watch.item_id
    ORDER BY serial DESC LIMIT 1
) latest
WHERE watch.action <> 'STOP' AND latest.status = 'BLOCKED' AND latest.agent = watch.agent

-- name: for_requeue
SELECT job.id, job.agent, job.status, item.key,
       item.presence IN ('PRESENT', 'DISPLACED') AS present,
       item.stage IN ('COMPLETED', 'CANCELLED') AS closed,
       coalesce(scope.enabled, false) AS in_scope,
       EXISTS (SELECT FROM job other WHERE other.item_id = item.id AND other.finished_at IS NULL)
           AS has_open_job,
       ({runs_today}) AS runs_today,
       (SELECT coalesce(sum(cost_usd), 0) FROM job every JOIN attempt ON attempt.job_id = every.id
        WHERE every.item_id = item.id) AS spent_usd,
       watch.requeue_refusal, watch.agent AS holder
FROM job JOIN item ON item.id = job.item_id
LEFT JOIN scope ON scope.id = item.scope_id
LEFT JOIN watch ON watch.item_id = item.id
WHERE job.id = ANY($1::uuid[])
