-- name: state
SELECT *, clock_timestamp() AS now FROM rate_gate WHERE connection_id = $1

-- name: observe
UPDATE rate_gate SET allowance = budget."limit", remaining = budget.remaining,
    period = budget.period, resets_at = budget.resets_at, cost = budget.cost, observed_at = now()
FROM jsonb_to_record($2) AS budget (
    "limit" bigint, remaining bigint, period float, resets_at timestamptz, cost bigint
)
WHERE connection_id = $1
RETURNING rate_gate.*, clock_timestamp() AS now

-- name: shut
-- A gate that opened only moments ago does not count as open: that is still the same limit.
WITH before AS (SELECT shut_until FROM rate_gate WHERE connection_id = $1 FOR UPDATE)
UPDATE rate_gate SET shut_until = greatest(before.shut_until, now() + $2 * interval '1 second')
FROM before WHERE connection_id = $1
RETURNING coalesce(before.shut_until < now() - interval '10 seconds', true)
