-- name: unfinished
SELECT * FROM walk WHERE scope_id = $1 AND purpose = $2

-- name: save
-- The scope may have been removed while this segment was read.
WITH watched AS (
    UPDATE scope SET watched_since = $5
    WHERE id = $1 AND watched_since IS NULL AND $2 IN ('COLD_START', 'CHANGES')
)
INSERT INTO walk (scope_id, purpose, since, until, started_at, positions)
SELECT id, $2, $3, $4, $5, $6 FROM scope WHERE id = $1
ON CONFLICT (scope_id, purpose) DO UPDATE
SET since = excluded.since, until = excluded.until, started_at = excluded.started_at,
    positions = excluded.positions

-- name: end
-- A cold start counts as the first sweep and the first audit. A walk for changes during a cold
-- start moves no watermark. A backfill that ends before it leaves a gap, so it extends no range.
WITH ended AS (DELETE FROM walk WHERE scope_id = $1 AND purpose = $2)
UPDATE scope SET
    watermark = CASE WHEN cold OR (changes AND watermark IS NOT NULL) THEN began ELSE watermark END,
    watched_since = coalesce(watched_since, CASE WHEN cold OR changes THEN began END),
    caught_up_at = CASE WHEN changes AND watermark IS NULL THEN began
                        WHEN NOT cold THEN caught_up_at END,
    last_sweep_at = CASE WHEN cold THEN now() ELSE last_sweep_at END,
    last_audit_at = CASE WHEN cold THEN now() ELSE last_audit_at END,
    finished_since = CASE WHEN cold OR (finished AND finished_since > since)
                          THEN since ELSE finished_since END,
    backlog_since = CASE WHEN cold OR (backlog AND backlog_since > since)
                         THEN since ELSE backlog_since END,
    backlog_wanted = backlog_wanted AND NOT (backlog AND since = 'epoch' AND watermark IS NOT NULL)
FROM (
    SELECT $2 = 'COLD_START' AS cold, $2 = 'CHANGES' AS changes,
           $2 IN ('BACKFILL', 'FINISHED') AS finished, $2 IN ('BACKFILL', 'BACKLOG') AS backlog,
           $3::timestamptz AS began, $4::timestamptz AS since
) AS purpose
WHERE id = $1
