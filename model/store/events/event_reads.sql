-- name: columns
serial, serial::text AS id, item_id, kind, at, time_source, news, from_lane, to_lane, completed,
coalesce(people, '[]') AS people, review, run_id, agent, outcome, cost_usd

-- name: among_next
-- The offset keeps the look-up of each card on its key.
SELECT {columns}
FROM (SELECT * FROM event WHERE {within} ORDER BY {order} LIMIT {few}) event
WHERE {wanted} AND (
    SELECT true FROM (SELECT * FROM card WHERE item_id = event.item_id OFFSET 0) card WHERE {cards}
)
ORDER BY {order} LIMIT {limit}

-- name: beyond_few
SELECT FROM event WHERE {within} OFFSET {few} LIMIT 1

-- name: among_all
-- If the planner could see the limit, it would go on through the index, in the hope of an early end.
SELECT {columns}
FROM (
    SELECT * FROM event
    WHERE {within} AND {wanted} AND item_id IN (SELECT item_id FROM card WHERE {cards})
    OFFSET 0
) event
ORDER BY {order} LIMIT {limit}

-- name: head
SELECT last_serial, stamp FROM event_batch ORDER BY last_serial DESC LIMIT 1

-- name: watched_since
SELECT max(watched_since) FROM scope WHERE enabled

-- name: batch_of
SELECT last_serial, stamp, pruned FROM event_batch WHERE last_serial >= $1
ORDER BY last_serial LIMIT 1
