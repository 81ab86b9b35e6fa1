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
        SELECT DISTINCT ON (facet, member) facet, digest
        FROM facet_count, unnest(members) AS member
        WHERE facet IN ('assignees', 'authors', 'reviewers') AND cards <> '{}'
          AND ($1::text[] IS NULL OR members && $1)
          AND strpos(array_to_string(members, ' '), $2) > 0
        ORDER BY facet, member, cardinality(members), digest
    ) one_each
), on_items AS (
    SELECT jsonb_array_elements(item.assignees) AS person
    FROM sets JOIN item ON item.id = (
        SELECT item_id FROM card WHERE assignees_digest = sets.digest ORDER BY state LIMIT 1
    )
    WHERE facet = 'assignees'
    UNION ALL
    SELECT item.pull -> 'author'
    FROM sets JOIN item ON item.id = (
        SELECT item_id FROM card WHERE authors_digest = sets.digest ORDER BY state LIMIT 1
    )
    WHERE facet = 'authors'
    UNION ALL
    SELECT jsonb_array_elements(item.pull -> 'requested_reviewers')
    FROM sets JOIN item ON item.id = (
        SELECT item_id FROM card WHERE reviewers_digest = sets.digest ORDER BY state LIMIT 1
    )
    WHERE facet = 'reviewers'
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
