-- name: is_unpriced
-- A run that is still going on may yet report its cost.
attempt.cost_usd IS NULL AND attempt.started_at IS NOT NULL AND attempt.ended_at IS NOT NULL

-- name: sums
coalesce(sum(cost_usd), 0) AS spent_usd, count(cost_usd) AS priced_runs,
count(*) FILTER (WHERE {is_unpriced}) AS unpriced_runs

-- name: days
SELECT sums.* FROM unnest($1::text[]) WITH ORDINALITY AS given (agent, place), LATERAL (
    SELECT {sums} FROM attempt JOIN job ON job.id = attempt.job_id
    WHERE job.agent = given.agent AND claimed_at > now() - interval '1 day'
) sums
ORDER BY given.place

-- name: tickets
SELECT sums.* FROM unnest($1::uuid[]) WITH ORDINALITY AS given (id, place), LATERAL (
    SELECT {sums} FROM job own JOIN job USING (item_id) JOIN attempt ON attempt.job_id = job.id
    WHERE own.id = given.id
) sums
ORDER BY given.place
