-- name: accounts
-- One item stands for all that have the same set of people.
SELECT DISTINCT jsonb_array_elements({people}) AS account
FROM (
    SELECT digest FROM facet_count
    WHERE facet = '{facet}' AND cardinality(members) > 0 AND {kind} AND {test}
) sets
JOIN item ON item.id = (
    SELECT item_id FROM card WHERE {facet}_digest = sets.digest AND {kind} ORDER BY state LIMIT 1
)
