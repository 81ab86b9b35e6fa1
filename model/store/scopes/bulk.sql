-- name: claim
-- Each scope is audited at a time of its own within the interval, which its id fixes, so audits
-- stay spread out even if the scopes began together. One whose sweep is failing, or is asked for
-- and may rename it, waits for that.
WITH work AS (
    SELECT id, watermark IS NULL AS cold,
           audit_requests > 0 OR last_audit_at IS NULL OR (
               last_audit_at < now() - $5::interval / 24
               AND floor(extract(epoch FROM now()) / period - phase)
                   > floor(extract(epoch FROM last_audit_at) / period - phase)
           ) AS audit_due,
           backlog_wanted OR finished_since > finished_wanted_since AS asked_for,
           finished_since > now() - $6::interval AS lacks_history
    FROM scope, extract(epoch FROM $5::interval) AS period,
         LATERAL (SELECT ('x' || right(id::text, 6))::bit(24)::int / 2.0 ^ 24 AS phase) AS own
    WHERE connection_id = $1 AND enabled AND provider_id IS NOT NULL AND coalesce(id = $4, true)
), chosen AS (
    SELECT scope.id, audit_due FROM scope JOIN work ON work.id = scope.id
    WHERE (lease_until IS NULL OR lease_until < now())
      AND (cold OR audit_due OR asked_for OR lacks_history)
      AND ($4::uuid IS NOT NULL OR (bulk_due_at <= now() AND last_error IS NULL AND requests = 0))
    ORDER BY cold DESC, audit_due DESC, asked_for IS TRUE DESC, bulk_due_at, repo LIMIT 1
    FOR NO KEY UPDATE OF scope SKIP LOCKED
)
UPDATE scope SET lease_owner = $2, lease_until = now() + $3::interval
FROM chosen WHERE scope.id = chosen.id
RETURNING scope.*, audit_due

-- name: renew
UPDATE scope SET lease_until = now() + $3::interval WHERE id = $1 AND lease_owner = $2

-- name: release
UPDATE scope SET
    lease_owner = NULL, lease_until = NULL,
    bulk_due_at = now() + next_in * interval '1 second',
    bulk_error = error,
    bulk_failures = CASE WHEN error IS NULL THEN 0 ELSE bulk_failures + 1 END,
    outage = CASE WHEN error IS NULL THEN scope.outage AND last_error IS NOT NULL
                  ELSE report.outage AND (bulk_failures = 0 OR scope.outage) END,
    audit_requests = greatest(0, audit_requests - coalesce(audited, 0)),
    last_audit_at = CASE WHEN audited IS NULL THEN last_audit_at ELSE now() END
FROM jsonb_to_record($2) AS report (
    scope_id uuid, next_in float, error text, outage boolean, audited bigint
)
WHERE id = scope_id AND lease_owner = $1

-- name: is_held
SELECT EXISTS (SELECT FROM scope WHERE id = $1 AND lease_until >= now())
