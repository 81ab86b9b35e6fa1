-- name: all
SELECT * FROM tenant ORDER BY name

-- name: create
-- The rest of the transaction acts as the new tenant.
INSERT INTO tenant (name) VALUES ($1) ON CONFLICT DO NOTHING
RETURNING set_config('laneway.tenant', tenant_id::text, true)

-- name: start_log
INSERT INTO log_head DEFAULT VALUES

-- name: put_connection
INSERT INTO connection (provider, name, host, has_webhook_secret) VALUES ($1, $2, $3, $4)
ON CONFLICT (name, provider, tenant_id) DO UPDATE SET has_webhook_secret = $4
RETURNING *, id AS connection_id

-- name: has_items
SELECT EXISTS (SELECT FROM item WHERE connection_id = $1)

-- name: move_host
WITH forgotten AS (
    UPDATE scope SET provider_id = NULL, watermark = NULL, finished_since = NULL,
        backlog_since = NULL, sweep_due_at = now()
    WHERE connection_id = $1
), removed AS (
    UPDATE removed_scope SET provider_id = NULL WHERE connection_id = $1
)
UPDATE connection SET host = $2 WHERE id = $1
