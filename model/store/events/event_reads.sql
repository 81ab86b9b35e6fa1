-- name: page
SELECT serial, serial::text AS id, item_id, kind, at, time_source, news, from_lane, to_lane, completed,
       coalesce(people, '[]') AS people, review, agent, outcome, cost_usd
FROM event WHERE {where} ORDER BY {order} LIMIT {limit}

-- name: head
SELECT last_serial, stamp FROM event_batch ORDER BY last_serial DESC LIMIT 1

-- name: watched_since
SELECT max(watched_since) FROM scope WHERE enabled

-- name: batch_of
SELECT last_serial, stamp, pruned FROM event_batch WHERE last_serial >= $1
ORDER BY last_serial LIMIT 1
