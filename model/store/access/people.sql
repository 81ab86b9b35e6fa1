-- name: aliases
SELECT jsonb_object_agg(alias, canonical) FROM alias

-- name: sign_ins
SELECT id, name, email FROM sign_in

-- name: bots
SELECT identity FROM bot

-- name: matching
($1::text[] IS NULL OR members && $1) AND ($2 = '' OR strpos(array_to_string(members, ' '), $2) > 0)

-- name: seen
-- Accounts that have one of $1, if it is given, and hold the text $2.
SELECT * FROM (
    SELECT person ->> 'name' AS name, person ->> 'identity' AS identity, person ->> 'email' AS email
    FROM ({on_items}) AS on_items (person)
    UNION
    SELECT title, target, email FROM tenure
    WHERE trait = 'MEMBER' AND (valid_to IS NULL OR valid_to > now())
      AND ($1 IS NULL OR target = ANY($1) OR lower(email) = ANY($1))
) accounts
ORDER BY email NULLS LAST, identity, name
