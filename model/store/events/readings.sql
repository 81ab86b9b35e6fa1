-- name: load
-- The limit keeps its look-up on the index while the tables have no statistics.
SELECT item.id, item.assignees AS item_assignees, item.selection, item.read_number,
       item.erased AND item.purge_due_at IS NULL AS must_purge,
       item.pull -> 'requested_reviewers' AS requested_reviewers,
       (item.pull ->> 'review_requested_at')::timestamptz AS review_requested_at,
       (item.pull ->> 'first_review_requested_at')::timestamptz AS first_review_requested_at,
       (item.pull ->> 'first_reviewed_at')::timestamptz AS item_first_reviewed_at,
       scope.watched_since, scope.watermark IS NULL AS in_cold_start, recorded.*
FROM item
LEFT JOIN scope ON scope.id = item.scope_id
LEFT JOIN LATERAL (SELECT * FROM recorded_item WHERE item_id = item.id LIMIT 1) recorded ON true
WHERE item.id = ANY($1::uuid[])

-- name: past_moves
SELECT item_id, at, from_state, to_state FROM move WHERE item_id = ANY($1::uuid[]) ORDER BY revision
