-- name: by_id
-- Most items have none of these details, and saying so here saves a statement for each.
SELECT {columns}, (SELECT true FROM job WHERE item_id = item.id LIMIT 1) AS has_jobs,
       (SELECT true FROM link WHERE target_id = item.id LIMIT 1) AS has_backlinks,
       (SELECT true FROM link WHERE source_id = item.id AND relation = 'BLOCKED_BY'
        UNION ALL SELECT true FROM link WHERE target_id = item.id AND relation = 'BLOCKS'
        LIMIT 1) AS has_blockers,
       (SELECT true FROM card child WHERE child.parent = item.id LIMIT 1) AS has_children,
       (SELECT true FROM write_back WHERE item_id = item.id AND shown LIMIT 1) AS has_writes
FROM item JOIN card ON card.item_id = item.id WHERE item.id = ANY($1::uuid[])

-- name: among
SELECT item_id FROM card WHERE {where}

-- name: by_update
SELECT item_id FROM card WHERE {where} ORDER BY updated_at DESC, item_id DESC

-- name: stored_counts
SELECT state, sum(cards)::int FROM card_count card WHERE {where} GROUP BY state

-- name: live_counts
SELECT state, count(*) FROM card {join} WHERE {where} GROUP BY state
