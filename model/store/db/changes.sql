-- name: lock
SELECT revision, now() FROM log_head FOR UPDATE

-- name: lock_in_turn
-- Only one process's large batch at a time asks for the row, so a small one waits for no more.
SELECT revision, now() FROM log_head
WHERE (
    SELECT true FROM pg_advisory_xact_lock(hashtextextended('laneway bulk ' || $1::uuid, 0))
)
FOR UPDATE

-- name: advance
WITH listed AS (INSERT INTO revision (number) VALUES ($1))
UPDATE log_head SET revision = $1

-- name: raise_floor
UPDATE log_head SET floor = $1
