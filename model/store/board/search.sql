-- name: set_search
SELECT set_config('laneway.search', $1, true)

-- name: has_words
(SELECT true FROM item_words WHERE item_id = card.item_id)

-- name: join
LEFT JOIN (SELECT item_id AS matched_id FROM item_words) matched ON matched_id = card.item_id

-- name: matches
EXISTS (SELECT FROM item_words WHERE item_id = card.item_id)

-- name: in_sample
SELECT count((SELECT true FROM item_words WHERE item_id = card.item_id))
FROM (SELECT item_id FROM card WHERE kind = 'ISSUE' ORDER BY updated_at DESC LIMIT $1) card

-- name: matching
-- This is planned for every match: with the limit in sight, a scan of the table would look cheap.
WITH found AS MATERIALIZED (SELECT item_id FROM item_words)
SELECT item_id, (SELECT state FROM card WHERE card.item_id = found.item_id),
       CASE WHEN (SELECT true FROM card WHERE parent = found.item_id LIMIT 1)
            THEN (SELECT title FROM item WHERE id = found.item_id) END AS title_as_parent
FROM found LIMIT $1

-- name: matching_parents
SELECT parent_id, (SELECT title FROM item WHERE id = parent_id)
FROM (
    SELECT members[1]::uuid AS parent_id FROM facet_count
    WHERE facet = 'parent' AND cardinality(members) > 0 OFFSET 0
) parents
WHERE (SELECT true FROM item_words WHERE item_id = parent_id)
