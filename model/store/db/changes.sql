-- name: lock
SELECT revision, now() FROM log_head FOR UPDATE

-- name: advance
WITH listed AS (INSERT INTO revision (number) VALUES ($1))
UPDATE log_head SET revision = $1

-- name: raise_floor
UPDATE log_head SET floor = $1
