-- name: prune_runs
-- Failed runs are counted apart, so that a busy hour does not push the evidence out.
DELETE FROM run WHERE id IN (
    SELECT id FROM (
        SELECT id, row_number() OVER (
            PARTITION BY connection_id, error IS NULL ORDER BY started_at DESC
        ) AS place FROM run
    ) ranked WHERE place > $1
)

-- name: prune_deliveries
DELETE FROM delivery WHERE id IN (
    SELECT id FROM (
        SELECT id, row_number() OVER (
            PARTITION BY connection_id, result IN ('QUEUED', 'IGNORED') ORDER BY id DESC
        ) AS place FROM delivery
    ) ranked WHERE place > $1
)

-- name: prune_tombstones
DELETE FROM tombstone WHERE read_at < now() - $1::interval

-- name: prune_rested
-- A delivery's key may be in a storm of check events, or be held until its scope is added.
DELETE FROM pending_read WHERE (token, connection_id) IN (
    SELECT token, connection_id FROM pending_read
    WHERE NOT waiting
      AND due_at < now() - CASE WHEN check_reads > 0 OR checks_due_at IS NULL
                                THEN interval '10 minutes' ELSE interval '0' END
    FOR UPDATE SKIP LOCKED
)

-- name: prune_facet_counts
DELETE FROM facet_count WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM facet_count WHERE cards = '{}' FOR UPDATE SKIP LOCKED
))

-- name: prune_events
-- Only the oldest batches go, with no gap, so that one serial says what a reader has missed.
WITH oldest AS (
    SELECT last_serial, pruned,
           bool_and(written_at < now() - $1::interval) OVER (ORDER BY last_serial) AS is_due
    FROM (SELECT * FROM event_batch ORDER BY last_serial LIMIT $2) first
), last AS (
    SELECT max(last_serial) AS serial FROM oldest WHERE is_due AND NOT pruned
), marked AS (
    UPDATE event_batch SET pruned = true WHERE last_serial = (TABLE last)
), batches AS (
    DELETE FROM event_batch WHERE last_serial < (TABLE last)
)
DELETE FROM event WHERE serial BETWEEN 0 AND (TABLE last)

-- name: new_floor
SELECT greatest(
    (SELECT max(revision) FROM change WHERE at < now() - $1::interval),
    (SELECT revision FROM change ORDER BY revision DESC OFFSET $2 LIMIT 1)
)

-- name: raise_floor
UPDATE log_head SET floor = greatest(floor, $1)

-- name: prune_log
WITH unlisted AS (DELETE FROM revision WHERE number <= $1)
DELETE FROM change WHERE revision <= $1
