-- name: by_name
SELECT * FROM notification_rule ORDER BY lower(name)

-- name: lock_all
SELECT * FROM notification_rule ORDER BY id FOR NO KEY UPDATE

-- name: lock_running
SELECT * FROM notification_rule WHERE destination = ANY($1::text[]) AND NOT paused
FOR NO KEY UPDATE SKIP LOCKED

-- name: pause
UPDATE notification_rule SET paused = true WHERE id = $1

-- name: delete
DELETE FROM notification_rule WHERE id = $1
