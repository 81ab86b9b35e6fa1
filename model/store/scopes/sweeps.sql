-- name: state
-- A wrong signature since the last sweep counts even beside good deliveries: two hooks may send.
SELECT interval_seconds AS "interval", cost_seconds AS cost, check_requests,
       EXISTS (SELECT FROM scope WHERE connection_id = $1 AND enabled AND sweep_due_at <= now())
           AS is_due,
       delivered_at IS NULL
       OR coalesce(bad_signature_at >= least(delivered_at, swept_at), false)
       OR coalesce(unannounced_at > delivered_at, false)
       OR EXISTS (SELECT FROM scope WHERE connection_id = $1 AND enabled AND unannounced >= $2)
           AS deliveries_lost
FROM sweep_state WHERE connection_id = $1

-- name: take_lease
INSERT INTO connection_lease AS old (connection_id, work, owner, until)
VALUES ($1, $2, $3, now() + $4::interval)
ON CONFLICT (connection_id, work) DO UPDATE SET owner = excluded.owner, until = excluded.until
WHERE old.owner = $3 OR old.until < now()
RETURNING work

-- name: release_lease
DELETE FROM connection_lease WHERE connection_id = $1 AND work = $2 AND owner = $3

-- name: set_interval
WITH state AS (
    UPDATE sweep_state SET interval_seconds = $2 WHERE connection_id = $1 RETURNING cost_seconds
), gate AS (
    UPDATE rate_gate SET sweep_share = cost_seconds / $2 FROM state WHERE connection_id = $1
)
UPDATE scope
SET sweep_due_at = greatest(now(), coalesce(last_sweep_at, now()) + $2 * interval '1 second')
WHERE connection_id = $1 AND sweep_due_at > now()
  AND sweep_due_at > coalesce(last_sweep_at, now()) + $2 * interval '1 second'

-- name: set_cost
UPDATE sweep_state SET cost_seconds = $2, swept_at = $3 WHERE connection_id = $1

-- name: request_check_for_losses
-- Lost deliveries may have told of deletions, which no sweep shows. Edits that are found soon after
-- a check were most likely lost in the gap that it was for.
UPDATE sweep_state SET check_requests = check_requests + 1, check_requested_at = now(),
    loss_checked_at = now()
WHERE connection_id = $1 AND coalesce(loss_checked_at < now() - $2::interval, true)
  AND greatest(bad_signature_at, unannounced_at - $2::interval / 4)
      > coalesce(check_requested_at, 'epoch')
  AND (SELECT has_webhook_secret FROM connection WHERE id = $1)

-- name: forget_unannounced
UPDATE scope SET unannounced = 0 WHERE connection_id = $1 AND unannounced > 0

-- name: advance
UPDATE scope SET watermark = $2, watched_since = coalesce(watched_since, $2)
WHERE id = ANY($1::uuid[]) AND watermark IS NOT NULL

-- name: record
-- A sweep that was asked for during this one stays due. An error that a good read has cleared, and
-- that comes back, is the scope's own.
UPDATE scope SET
    requests = greatest(0, requests - served),
    sweep_due_at = CASE WHEN requests > served THEN now()
                        WHEN error IS NULL THEN $2::timestamptz + next_in * interval '1 second'
                        ELSE now() + next_in * interval '1 second' END,
    last_sweep_at = CASE WHEN error IS NULL AND (watermark IS NOT NULL OR right(repo, 2) = '/*')
                         THEN now() ELSE last_sweep_at END,
    last_error = error,
    failures = CASE WHEN error IS NULL THEN 0 ELSE failures + 1 END,
    outage = CASE WHEN error IS NULL THEN scope.outage AND bulk_error IS NOT NULL
                  ELSE report.outage AND (failures = 0 OR scope.outage) END,
    audit_requests = greatest(0, audit_requests - coalesce(audited, 0)),
    last_audit_at = CASE WHEN audited IS NULL THEN last_audit_at ELSE now() END
FROM jsonb_to_recordset($1) AS report (
    scope_id uuid, served bigint, next_in float, error text, outage boolean, audited bigint
)
WHERE id = scope_id

-- name: add_notes
UPDATE scope SET notes = ARRAY(SELECT DISTINCT unnest(notes || $3::text[]) ORDER BY 1),
    skipped = greatest(skipped, $4)
WHERE connection_id = $1 AND repo = ANY($2::text[]) AND (NOT notes @> $3 OR skipped < $4)

-- name: clear_notes
UPDATE scope SET notes = '{}', skipped = 0
WHERE id = ANY($1::uuid[]) AND (notes <> '{}' OR skipped > 0)

-- name: count_unannounced
-- If a delivery came while the item was read, the hook works and the sweep only overtook it.
WITH counted AS (
    UPDATE scope SET unannounced = unannounced + 1, unannounced_watermark = watermark
    WHERE id = ANY($2::uuid[]) AND watermark IS DISTINCT FROM unannounced_watermark
      AND coalesce(last_delivery_at < $3::timestamptz - interval '5 seconds', true)
    RETURNING id
)
UPDATE sweep_state SET unannounced_at = now()
WHERE connection_id = $1 AND EXISTS (SELECT FROM counted)

-- name: end_outage
UPDATE scope SET outage = false, last_error = NULL, bulk_error = NULL,
    sweep_due_at = CASE WHEN failures > 0 THEN least(sweep_due_at, now()) ELSE sweep_due_at END,
    bulk_due_at = least(bulk_due_at, now())
WHERE connection_id = $1 AND outage
RETURNING id

-- name: record_gap
-- Before the first item is mirrored there is nothing to check.
WITH due AS (
    UPDATE scope SET sweep_due_at = least(sweep_due_at, now()) WHERE connection_id = $1 AND enabled
)
UPDATE sweep_state SET check_requests = check_requests + 1, check_requested_at = now()
WHERE connection_id = $1 AND EXISTS (SELECT FROM item WHERE connection_id = $1)

-- name: end_check
UPDATE sweep_state SET check_requests = greatest(0, check_requests - $2) WHERE connection_id = $1
