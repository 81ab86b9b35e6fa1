-- name: by_scope
SELECT kind, state, provider, repo, count(*) FROM card GROUP BY 1, 2, 3, 4

-- name: by_facet
SELECT '{facet}', kind, members, jsonb_object_agg(state, count)
FROM (
    SELECT kind, {members} AS members, state, sum(count)::bigint AS count
    FROM (SELECT kind, state, {columns}, count(*) FROM card GROUP BY kind, state, {columns}) alike
    GROUP BY 1, 2, 3
) by_state
GROUP BY kind, members

-- name: distinct_values
-- They are in the order that `Facet.values_in` gives them.
ARRAY(
    SELECT DISTINCT value COLLATE "C" FROM unnest(ARRAY[{columns}]::text[]) AS value
    WHERE value <> '' ORDER BY 1
) COLLATE "default"

-- name: differs
WITH counted AS ({counted}), kept AS (SELECT {columns} FROM {table} WHERE {rows} AND {kept})
SELECT EXISTS ((TABLE counted EXCEPT TABLE kept) UNION ALL (TABLE kept EXCEPT TABLE counted))

-- name: clear
DELETE FROM {table} WHERE {rows}

-- name: fill
INSERT INTO {table} ({columns}) {counted}
