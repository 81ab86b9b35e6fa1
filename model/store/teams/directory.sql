-- name: stamp
SELECT catalog_stamp FROM log_head

-- name: restamp
UPDATE log_head SET catalog_stamp = gen_random_uuid()

-- name: facts
-- A member of a subgroup counts for it before its parent. A team made by hand stands in for a
-- provider's team of the same key, and so does the team that it was merged into.
SELECT team.id AS team_id, team.key AS team_key, fact.*
FROM team, LATERAL (
    SELECT trait, target, tenure.provider, tenure.host, email, priority, valid_from, valid_to,
           CASE WHEN trait = 'MEMBER' AND origin.id IS NOT NULL
                THEN cardinality(string_to_array(origin.key, '/')) ELSE strength END AS strength,
           CASE WHEN origin.id IS NULL THEN created_at END AS written_at
    FROM tenure LEFT JOIN team_origin origin ON origin.id = tenure.origin_id
    WHERE tenure.team_id = team.id
    UNION ALL
    SELECT 'TEAM', lower(provider_id), provider, host, NULL, 0, NULL, NULL, 1, NULL
    FROM team_origin WHERE team_id = team.id
    UNION ALL
    SELECT 'TEAM_KEY', lower(team.key), NULL, NULL, NULL, 0, NULL, NULL, 0, NULL
    WHERE NOT EXISTS (SELECT FROM team_origin WHERE team_id = team.id AND leads)
    UNION ALL
    SELECT 'TEAM_KEY', lower(key), NULL, NULL, NULL, 0, NULL, NULL, 0, NULL
    FROM merged_team WHERE team_id = team.id AND made_by_hand
) fact

-- name: fallbacks
SELECT team_id, team.key AS team_key, scope_type, lower(scope_id) AS target,
       scope_id AS title, reason, priority, created_at AS written_at
FROM fallback JOIN team ON team.id = team_id

-- name: aliases
SELECT alias, canonical FROM alias ORDER BY canonical, alias

-- name: bots
SELECT identity FROM bot ORDER BY identity

-- name: sharing
SELECT repo, shared FROM sharing

-- name: names
SELECT id, key, name FROM team

-- name: items_reached
SELECT item.id, coalesce(card.team = ANY($1::uuid[]), false) AS renamed
FROM item JOIN card ON card.item_id = item.id
WHERE card.team = ANY($1)
   OR card.repo = ANY($2::text[])
   OR card.repo LIKE ANY($3::text[])
   OR EXISTS (SELECT FROM unnest(card.assignees) AS facet WHERE facet = ANY($4::text[]))
   OR lower(item.native_team_id) = ANY($5::text[])
   OR lower(item.project ->> 'key') = ANY($6::text[])
   OR lower(item.project ->> 'id') = ANY($7::text[])
ORDER BY item.id
