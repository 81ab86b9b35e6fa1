-- name: aliases
SELECT jsonb_object_agg(alias, canonical) FROM alias

-- name: sign_ins
SELECT id, name, email FROM sign_in

-- name: bots
SELECT identity FROM bot

-- name: seen
-- Accounts that have one of $1, if it is given, and hold the text $2. One item is read for each
-- name, identity and address in the facets' counts, so the work grows with people and not items.
WITH sets AS MATERIALIZED (
    SELECT DISTINCT facet, digest FROM (
        SELECT DISTINCT ON (facet, member COLLATE "C") facet, digest
        FROM facet_count, unnest(members) AS member
        WHERE facet IN ('assignees', 'authors', 'reviewers') AND cards <> '{}'
          AND ($1::text[] IS NULL OR members && $1)
          AND ($2 = '' OR strpos(array_to_string(members, ' '), $2) > 0)
        ORDER BY facet, member COLLATE "C", cardinality(members), digest
    ) one_each
), on_items AS (
    -- With a join in place of these subqueries, the planner would scan every item.
    SELECT jsonb_array_elements(CASE facet
        WHEN 'assignees' THEN (
            SELECT assignees FROM item WHERE id = (
                SELECT item_id FROM card WHERE assignees_digest = sets.digest ORDER BY state LIMIT 1
            )
        )
        WHEN 'authors' THEN (
            SELECT jsonb_build_array(pull -> 'author') FROM item WHERE id = (
                SELECT item_id FROM card WHERE authors_digest = sets.digest ORDER BY state LIMIT 1
            )
        )
        WHEN 'reviewers' THEN (
            SELECT pull -> 'requested_reviewers' FROM item WHERE id = (
                SELECT item_id FROM card WHERE reviewers_digest = sets.digest ORDER BY state LIMIT 1
            )
        )
    END) AS person
    FROM sets
)
SELECT * FROM (
    SELECT person ->> 'name' AS name, person ->> 'identity' AS identity, person ->> 'email' AS email
    FROM on_items WHERE person ->> 'identity' IS NOT NULL
    UNION
    SELECT title, target, email FROM tenure
    WHERE trait = 'MEMBER' AND (valid_to IS NULL OR valid_to > now())
      AND ($1 IS NULL OR target = ANY($1) OR lower(email) = ANY($1))
) accounts
ORDER BY email NULLS LAST, identity, name
