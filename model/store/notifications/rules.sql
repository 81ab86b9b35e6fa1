-- name: by_name
SELECT * FROM notification_rule ORDER BY lower(name)

-- name: lock_all
SELECT * FROM notification_rule ORDER BY id FOR NO KEY UPDATE

-- name: lock_running
SELECT * FROM notification_rule WHERE destination = ANY($1::text[]) AND NOT paused
ORDER BY id FOR NO KEY UPDATE

-- name: pause
UPDATE notification_rule SET paused = true WHERE id = $1

-- name: delete
DELETE FROM notification_rule WHERE id = $1

-- name: health
SELECT name, destination, coalesce((
           SELECT status <> 'SENT' FROM write_back
           WHERE rule_id = rule.id AND status <> 'DROPPED' AND (status <> 'PENDING' OR failures > 0)
           ORDER BY position DESC LIMIT 1
       ), false) AS failing
FROM notification_rule rule
