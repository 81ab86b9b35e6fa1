-- name: lock
-- A newcomer can take a row before its waiter wakes, whereas an advisory lock is handed on in order.
SELECT revision, now() FROM log_head
WHERE (
    SELECT true FROM pg_advisory_xact_lock(hashtextextended('laneway change ' || $1::uuid, 0))
)
FOR UPDATE

-- name: take_turn
-- Only one process's large batch at a time asks for the lock, so a small one waits for no more.
SELECT pg_advisory_xact_lock(hashtextextended('laneway bulk ' || $1::uuid, 0))

-- name: advance
WITH listed AS (INSERT INTO revision (number) VALUES ($1))
UPDATE log_head SET revision = $1

-- name: raise_floor
UPDATE log_head SET floor = $1
