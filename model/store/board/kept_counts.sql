-- name: by_scope
SELECT kind, state, provider, repo, count(*) FROM card GROUP BY 1, 2, 3, 4

-- name: by_facet
SELECT '{facet}', kind, members, jsonb_object_agg(state, count)
FROM (SELECT kind, {members} AS members, state, count(*) FROM card GROUP BY 1, 2, 3) by_state
GROUP BY kind, members

-- name: differs
WITH counted AS ({counted}), kept AS (SELECT {columns} FROM {table} WHERE {rows} AND {kept})
SELECT EXISTS ((TABLE counted EXCEPT TABLE kept) UNION ALL (TABLE kept EXCEPT TABLE counted))

-- name: clear
DELETE FROM {table} WHERE {rows}

-- name: fill
INSERT INTO {table} ({columns}) {counted}
