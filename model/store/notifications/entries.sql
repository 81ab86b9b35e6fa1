-- name: add
INSERT INTO write_back (rule_id, actor, kind, body, message, due_at)
VALUES ($1, 'Laneway', 'NOTIFICATION', '', $2, now() + $3::interval)
RETURNING id

-- name: prune
DELETE FROM write_back WHERE id = ANY(ARRAY(
    SELECT id FROM write_back WHERE rule_id = $1 AND status <> 'PENDING'
    ORDER BY position DESC OFFSET $2
))

-- name: lock_open_burst
SELECT id, message FROM write_back
WHERE rule_id = $1 AND status = 'PENDING' AND claims = 0 AND message ->> 'type' = 'NEWS'
ORDER BY position DESC LIMIT 1 FOR UPDATE

-- name: extend_burst
UPDATE write_back SET message = $2, due_at = least(now() + $3::interval, created_at + $4::interval)
WHERE id = $1

-- name: drop_unsent
-- One that may be on its way is left to its worker, which knows what became of it.
UPDATE write_back SET status = 'DROPPED', error = $2
WHERE rule_id = $1 AND status = 'PENDING' AND lease_until IS NULL

-- name: send_again
UPDATE write_back SET
    status = 'PENDING', due_at = now(), failures = 0, own_failures = 0, failing_since = NULL,
    error = NULL, in_flight_at = NULL
WHERE id = $1 AND rule_id IS NOT NULL AND status IN ('REFUSED', 'DEAD_LETTER', 'UNKNOWN')
RETURNING id

-- name: select
SELECT id, rule_id AS owner, position, status, error, failures, created_at,
       CASE WHEN status = 'PENDING' THEN due_at END AS due_at,
       message ->> 'type' AS type, message -> 'counts' AS counts_by_kind,
       (SELECT name FROM notification_rule WHERE id = rule_id)
FROM write_back

-- name: latest
SELECT entry.* FROM unnest($1::uuid[]) AS rule (id), LATERAL (
    {select} WHERE rule_id = rule.id ORDER BY position DESC LIMIT {most}
) entry
ORDER BY position DESC
