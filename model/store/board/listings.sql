-- name: by_id
SELECT {columns} FROM item JOIN card ON card.item_id = item.id WHERE item.id = ANY($1::uuid[])

-- name: among
SELECT item_id FROM card WHERE {where}

-- name: by_update
SELECT item_id FROM card WHERE {where} ORDER BY updated_at DESC, item_id DESC

-- name: page
SELECT {columns}
FROM (
    SELECT * FROM (SELECT * FROM card WHERE {where} {fence}) card ORDER BY {order} LIMIT {limit}
) card
JOIN item ON item.id = card.item_id
ORDER BY {order}

-- name: stored_counts
SELECT state, sum(cards)::int FROM card_count card WHERE {where} GROUP BY state

-- name: live_counts
SELECT state, count(*) FROM card WHERE {where} GROUP BY state
