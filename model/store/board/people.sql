-- name: accounts
-- One item is read for each name, identity and address in the facets' counts, so the work grows
-- with people and not items. An issue's authors and reviewers are found on its pull requests.
-- With a join in place of the subqueries, the planner would scan every item.
SELECT account FROM (
    SELECT DISTINCT facet, digest FROM (
        SELECT DISTINCT ON (facet, member COLLATE "C") facet, digest
        FROM facet_count, unnest(members) AS member
        WHERE (facet = 'assignees' OR facet IN ('authors', 'reviewers') AND kind = 'PULL_REQUEST')
          AND cards <> '{{}}' AND {test}
        ORDER BY facet, member COLLATE "C", cardinality(members), digest
    ) one_each
) sets, jsonb_array_elements(CASE facet
    WHEN 'assignees' THEN (
        SELECT assignees FROM item WHERE id = (
            SELECT item_id FROM card WHERE assignees_digest = sets.digest ORDER BY state LIMIT 1
        )
    )
    WHEN 'authors' THEN (
        SELECT jsonb_build_array(pull -> 'author') FROM item WHERE id = (
            SELECT item_id FROM card WHERE authors_digest = sets.digest AND kind = 'PULL_REQUEST'
            ORDER BY state LIMIT 1
        )
    )
    WHEN 'reviewers' THEN (
        SELECT pull -> 'requested_reviewers' FROM item WHERE id = (
            SELECT item_id FROM card WHERE reviewers_digest = sets.digest AND kind = 'PULL_REQUEST'
            ORDER BY state LIMIT 1
        )
    )
END) AS account
WHERE account ->> 'identity' IS NOT NULL
GROUP BY account
