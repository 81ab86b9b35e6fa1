-- name: record
INSERT INTO run (connection_id, provider, pipeline, feed, repo, started_at, error, steps, keys)
SELECT $1, $2, pipeline, feed, repo, started_at, error, steps, keys
FROM jsonb_populate_record(NULL::run, $3)

-- name: names
-- A run or a delivery may have recorded these items under any of these names.
SELECT unnest(ARRAY[key, provider_id]) FROM item WHERE id = ANY($1::uuid[])
UNION SELECT key FROM former_key WHERE item_id = ANY($1)

-- name: runs
SELECT id, provider, pipeline, feed, repo, started_at, error, steps, keys[1:20],
       cardinality(keys) AS items,
       (SELECT coalesce(sum((step ->> 'milliseconds')::float), 0)
        FROM jsonb_array_elements(steps) AS step) AS milliseconds
FROM run
WHERE coalesce(provider = $1, true) AND coalesce(keys && $2::text[], true)
  AND coalesce((error IS NOT NULL) = $3, true)
ORDER BY started_at DESC LIMIT $4

-- name: node_stats
SELECT provider, node, count(*) AS runs, least(sum(items_in), 2e9)::int AS items_in,
       least(sum(items_out), 2e9)::int AS items_out, avg(milliseconds) AS mean_milliseconds,
       count(step.error) AS errors,
       (array_agg(step.error ORDER BY started_at DESC) FILTER (WHERE step.error IS NOT NULL))[1]
           AS last_error
FROM run, jsonb_to_recordset(steps)
    AS step (node text, items_in int, items_out int, milliseconds float, error text)
GROUP BY 1, 2

-- name: unknown_states
SELECT repo, status ->> 'name' AS name, status ->> 'type' AS type, count(*) AS items
FROM item WHERE stage = 'UNKNOWN' AND provider = $1 AND presence = 'PRESENT'
GROUP BY 1, 2, 3 ORDER BY 1, 2

-- name: deliveries
SELECT delivery.*, provider FROM delivery JOIN connection ON connection.id = connection_id
WHERE coalesce(provider = $1, true) AND coalesce(keys && $2::text[], true)
ORDER BY delivery.id DESC LIMIT $3

-- name: set_aside
SELECT token, key, provider, error, attempts, due_at AS retry_at
FROM pending_read JOIN connection ON connection.id = connection_id
WHERE waiting AND set_aside ORDER BY queued_at, token LIMIT $1

-- name: queued
SELECT * FROM pending_read WHERE waiting AND (token = ANY($1::text[]) OR key = ANY($1))

-- name: tombstone
SELECT * FROM tombstone WHERE token = ANY($1::text[])
ORDER BY read_number DESC, read_at DESC LIMIT 1

-- name: origin
SELECT connection_id, provider_id, scope_provider_id, repo, sigil, number, read_at
FROM item WHERE id = $1

-- name: queue_depth
SELECT provider, name AS connection, count(token) AS keys,
       coalesce(extract(epoch FROM now() - min(queued_at))::float, 0) AS oldest_seconds
FROM connection LEFT JOIN pending_read ON connection_id = connection.id AND waiting
GROUP BY 1, 2
