-- name: owe
-- Returns the mark only if nothing was owed before: a narrow pass must not clear another's debt.
WITH before AS (SELECT unsettled_since FROM log_head)
UPDATE log_head SET unsettled_since = clock_timestamp()
RETURNING CASE WHEN (SELECT unsettled_since FROM before) IS NULL THEN unsettled_since END

-- name: paid
UPDATE log_head SET unsettled_since = NULL WHERE unsettled_since = $1

-- name: overdue
SELECT unsettled_since FROM log_head WHERE unsettled_since < now() - interval '30 seconds'

-- name: next_items
SELECT id FROM item
WHERE id > $1 AND ($2::uuid[] IS NULL OR scope_id = ANY($2))
ORDER BY id LIMIT $3

-- name: aged
SELECT item_id FROM card WHERE ages_from < now() - $1::interval ORDER BY ages_from LIMIT $2
