-- name: called
-- The key of a merged team follows its provider's, and the one that it had at the merge stays.
SELECT * FROM (
    SELECT id AS team_id, id, key, false AS former FROM team
    UNION ALL SELECT team_id, id, key, true FROM merged_team
    UNION ALL SELECT team_id, NULL, key, true FROM team_origin WHERE NOT leads
) names
WHERE id = ANY($1::uuid[]) OR lower(key) IN (SELECT lower(unnest($2::text[])))

-- name: former_names
SELECT team_id AS owner, id, key FROM merged_team WHERE team_id = ANY($1::uuid[])
UNION ALL
SELECT team_id, NULL, key FROM team_origin WHERE team_id = ANY($1) AND NOT leads
ORDER BY key, id

-- name: headings
SELECT team.id, team.key, name, array_remove(array_agg(DISTINCT provider), NULL) AS providers,
       array_remove(array_agg(DISTINCT host), NULL) AS hosts
FROM team LEFT JOIN team_origin ON team_id = team.id GROUP BY team.id

-- name: projects_called
SELECT DISTINCT project.provider_id, key, project.name, provider, host
FROM project JOIN connection ON connection.id = connection_id
WHERE lower($1) IN (lower(key), lower(project.name), lower(project.provider_id))
ORDER BY key, host

-- name: every
SELECT * FROM team ORDER BY lower(name), key, id

-- name: by_id
SELECT * FROM team WHERE id = ANY($1::uuid[])

-- name: of_items
SELECT item_id AS owner, team.* FROM card JOIN team ON team.id = card.team
WHERE item_id = ANY($1::uuid[])

-- name: attributions
SELECT item_id AS owner, computed_at, place = 1 AS is_primary, candidate ->> 'source' AS source,
       (candidate ->> 'team_id')::uuid AS team_id, candidate -> 'evidence' AS evidence,
       (SELECT project ->> 'name' FROM item WHERE id = item_id) AS project_name
FROM attribution, jsonb_array_elements(candidates) WITH ORDINALITY AS ladder (candidate, place)
WHERE item_id = ANY($1::uuid[])
ORDER BY place

-- name: origins
SELECT team_id AS owner, provider, host, key, observed ->> 'name' AS name, gone FROM team_origin
WHERE team_id = ANY($1::uuid[]) ORDER BY NOT leads, provider, key

-- name: mirrored
-- The items are searched only for a key that no import has seen.
SELECT id FROM tenure WHERE id = ANY($1::uuid[]) AND CASE
    WHEN trait = 'PROJECT' THEN target IN (SELECT lower(provider_id) FROM project)
    WHEN trait = 'PROJECT_KEY' THEN target IN (SELECT lower(key) FROM project)
        OR target IN (SELECT DISTINCT lower(project ->> 'key') FROM item)
    WHEN strpos(target, '*') = 0 THEN target IN (SELECT lower(repo) FROM scope)
    ELSE EXISTS (
        SELECT FROM scope WHERE lower(repo) LIKE replace(replace(target, '_', '\_'), '*', '%')
    )
END

-- name: fallbacks
SELECT * FROM fallback ORDER BY scope_type, scope_id, priority DESC, created_at DESC

-- name: fallbacks_of
SELECT team_id AS owner, * FROM fallback WHERE team_id = ANY($1::uuid[])
ORDER BY scope_type, scope_id

-- name: matched_by
WITH matches AS MATERIALIZED (
    SELECT (candidate ->> 'team_id')::uuid AS team_id, count(*) AS items,
           candidate #>> '{evidence,scope_type}' AS scope_type,
           candidate #>> '{evidence,scope_id}' AS scope_id
    FROM attribution, jsonb_array_elements(candidates) AS candidate
    WHERE candidates @> '[{"source": "MANUAL_FALLBACK"}]'
      AND candidate ->> 'source' = 'MANUAL_FALLBACK'
    GROUP BY 1, 3, 4
)
SELECT id, items FROM fallback JOIN matches USING (team_id, scope_type, scope_id)
WHERE id = ANY($1::uuid[])

-- name: projects
SELECT DISTINCT provider, key, project.name
FROM project JOIN connection ON connection.id = connection_id ORDER BY project.name, key

-- name: imports
SELECT connection.id AS connection_id, provider, name AS connection, began_at AS imported_at, error,
       coalesce(notes, '{}') AS notes
FROM connection LEFT JOIN team_import ON connection.id = connection_id

-- name: scope_sites
SELECT lower(repo), provider, host FROM scope JOIN connection ON connection.id = connection_id

-- name: drift
SELECT change_id, team_id, provider, field, nullif(target, '') AS target, old_value, new_value,
       added, removed, status, seen_at,
       status = 'DISMISSED'
       AND holds @> jsonb_build_array(jsonb_build_object('change_id', change_id)) AS holds
FROM drift JOIN team_origin origin ON origin.id = origin_id
WHERE coalesce(status = $1, true) AND coalesce(change_id = ANY($2::text[]), true)
ORDER BY seen_at DESC, origin.key, field, target LIMIT 1000
