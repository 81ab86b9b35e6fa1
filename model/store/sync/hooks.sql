-- name: save
INSERT INTO installed_hook (connection_id, target_kind, hook_id, target_name, url, secret_digest)
VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (connection_id, target_kind, hook_id) DO UPDATE
SET target_name = $4, url = $5, secret_digest = $6, installed_at = now()

-- name: signature_failed_at
-- This gives the time of the latest delivery, if its signature was refused.
SELECT at FROM (
    SELECT at, result FROM delivery WHERE connection_id = $1 ORDER BY id DESC LIMIT 1
) latest
WHERE result = 'BAD_SIGNATURE'
