-- name: begin_read
SELECT nextval('read_number'), clock_timestamp()

-- name: record_time
-- It stores nothing, and returns nothing, if the clock has gone back.
INSERT INTO clock AS old (seen_at) VALUES (clock_timestamp())
ON CONFLICT (tenant_id) DO UPDATE SET seen_at = clock_timestamp()
WHERE old.seen_at < clock_timestamp() + $1::interval
RETURNING true

-- name: take_step
WITH before AS (SELECT seen_at FROM clock FOR UPDATE)
UPDATE clock SET seen_at = clock_timestamp() FROM before
WHERE before.seen_at >= clock_timestamp() + $1::interval
RETURNING before.seen_at - clock.seen_at
