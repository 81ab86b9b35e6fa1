-- name: lock
-- A newcomer can take a row before its waiter wakes, whereas an advisory lock is handed on in order.
-- So the advisory locks of these names come first, one after another.
SELECT revision, now() FROM log_head
WHERE (
    SELECT count(pg_advisory_xact_lock(hashtextextended(name, 0))) > 0
    FROM unnest($1::text[]) AS name
)
FOR UPDATE

-- name: advance
WITH listed AS (INSERT INTO revision (number) VALUES ($1))
UPDATE log_head SET revision = $1

-- name: raise_floor
UPDATE log_head SET floor = $1
