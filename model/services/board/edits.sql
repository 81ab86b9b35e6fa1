-- name: unlink
DELETE FROM link
WHERE owner_id = $1 AND origin = 'EXPLICIT' AND (other_key = $2 OR other_id = ANY($3::uuid[]))
RETURNING other_id

-- name: shown_by
SELECT origin FROM shown_pull WHERE pull_id = $1 AND issue_id = ANY($2::uuid[])

-- name: retry
UPDATE pending_read SET due_at = now() WHERE set_aside AND coalesce(token = $1, true)
RETURNING connection_id, feed
