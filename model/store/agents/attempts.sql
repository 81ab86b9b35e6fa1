-- name: renew
-- A lease that has lapsed may be renewed until it is reaped: nobody else can have the job yet.
UPDATE attempt SET
    heard_at = clock_timestamp(), output = coalesce($3, output),
    lease_until = CASE phase WHEN 'STOPPING' THEN lease_until
                  ELSE clock_timestamp() + $2::interval END
FROM job
WHERE digest = $1 AND ended_at IS NULL AND job.id = attempt.job_id

-- name: start
-- Gives the outcome of the job's last attempt that started.
WITH started AS (UPDATE attempt SET started_at = now(), directory = $3 WHERE id = $1),
     counted AS (UPDATE job SET phase = 'WORKING', attempts = attempts + 1 WHERE id = $2)
SELECT outcome FROM attempt WHERE job_id = $2 AND started_at IS NOT NULL
ORDER BY serial DESC LIMIT 1

-- name: end
WITH counted AS (UPDATE job SET attempts = $3 WHERE id = $2)
UPDATE attempt SET
    ended_at = clock_timestamp(), outcome = $4, summary = $5, error = $6, exit_code = $7,
    output = coalesce($8, output)
WHERE id = $1

-- name: lapsed
SELECT attempt.id, job_id, place, heard_at, job.agent, phase, detail
FROM attempt JOIN job ON job.id = attempt.job_id JOIN item ON item.id = job.item_id
WHERE ended_at IS NULL AND lease_until < clock_timestamp() AND item.connection_id = $1
