-- name: mark_dirty
-- It returns no mark if one was already set, since a narrow recompute must not clear a wider one's.
-- The new stamp tells caches that what is stored has changed, with no entry in the log.
WITH before AS (SELECT unsettled_since FROM log_head)
UPDATE log_head SET unsettled_since = clock_timestamp(), catalog_stamp = gen_random_uuid()
RETURNING CASE WHEN (SELECT unsettled_since FROM before) IS NULL THEN unsettled_since END

-- name: clear_dirty
UPDATE log_head SET unsettled_since = NULL WHERE unsettled_since = $1

-- name: overdue
SELECT unsettled_since FROM log_head WHERE unsettled_since < now() - interval '30 seconds'

-- name: items_after
SELECT id FROM item
WHERE id > $1 AND ($2::uuid[] IS NULL OR scope_id = ANY($2))
ORDER BY id LIMIT $3

-- name: resolved_under
SELECT resolved_under FROM log_head WHERE unsettled_since IS NULL
