-- name: page
-- The arrays are in the order of the rows that they are made from.
SELECT {place} AS place, array_agg(item_id) AS ids,
       (array_agg(weight))[least(count(*), {first})] AS last_weight,
       (array_agg(at))[least(count(*), {first})] AS last_at
FROM (
    SELECT * FROM (SELECT item_id, {position} FROM card WHERE {where} {fence}) card
    ORDER BY weight DESC, at DESC, item_id DESC LIMIT {first} + 1
) card

-- name: first_pages
WITH found AS MATERIALIZED (SELECT state, weight, sort_at, item_id FROM card WHERE {where})
SELECT * FROM (SELECT state, count(*) FROM found GROUP BY state) lane, LATERAL (
    SELECT array_agg(item_id) AS ids,
           (array_agg(weight))[least(count(*), {first})] AS last_weight,
           (array_agg(sort_at))[least(count(*), {first})] AS last_at
    FROM (
        SELECT * FROM found WHERE found.state = lane.state
        ORDER BY weight DESC, sort_at DESC, item_id DESC LIMIT {first} + 1
    ) card
) page
