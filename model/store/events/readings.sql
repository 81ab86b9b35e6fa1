-- name: columns
item.selection, item.read_number, item.erased AND item.purge_due_at IS NULL AS must_purge,
scope.watched_since, scope.watermark IS NULL AS in_cold_start,

-- name: joins
LEFT JOIN LATERAL (SELECT * FROM recorded_item WHERE item_id = item.id LIMIT 1) recorded ON true

-- name: past_moves
SELECT item_id, at, from_state, to_state FROM move WHERE item_id = ANY($1::uuid[]) ORDER BY revision
