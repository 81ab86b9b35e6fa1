-- name: of_teams
SELECT id, team_id, origin_id, trait, target, title, provider, host, email, priority, valid_from,
       valid_to
FROM tenure WHERE team_id = ANY($1::uuid[])

-- name: ended
SELECT title, team.name AS team_name FROM tenure JOIN team ON team.id = team_id
WHERE tenure.id = $1 AND valid_to IS NOT NULL

-- name: stated_before
SELECT tenure.id FROM tenure JOIN jsonb_populate_recordset(NULL::tenure, $2) AS given
    USING (trait, target)
WHERE tenure.team_id = $1 AND tenure.host IS NOT DISTINCT FROM given.host
  AND tenure.origin_id IS NULL AND tenure.valid_to IS NULL

-- name: add
INSERT INTO tenure (
    team_id, trait, target, title, provider, host, email, priority, valid_from, strength
)
SELECT $1, trait, target, coalesce(given.title, replaced.title, target), provider, host,
       coalesce(given.email, replaced.email), priority, $3, $4
FROM jsonb_populate_recordset(NULL::tenure, $2) AS given
LEFT JOIN (
    SELECT DISTINCT ON (trait, target) trait, target, title, email FROM tenure
    WHERE id = ANY($5::uuid[]) ORDER BY trait, target, created_at DESC
) replaced USING (trait, target)

-- name: end
-- A record of which nothing would be left is deleted. Without a time, that is every one.
WITH emptied AS (
    DELETE FROM tenure WHERE id = ANY($1::uuid[]) AND ($2::timestamptz IS NULL OR valid_from >= $2)
    RETURNING id
)
UPDATE tenure SET valid_to = least(valid_to, $2)
WHERE id = ANY($1) AND id NOT IN (SELECT id FROM emptied)

-- name: same_project
WITH names AS (
    SELECT provider_id, host, name.*
    FROM project JOIN connection ON connection.id = connection_id,
         LATERAL (VALUES ('PROJECT', lower(provider_id)), ('PROJECT_KEY', lower(key)))
             AS name (trait, target)
), owned AS MATERIALIZED (
    SELECT tenure.id, trait, provider_id, names.host FROM tenure JOIN names USING (trait, target)
    WHERE team_id = $1 AND valid_to IS NULL AND names.host = coalesce(tenure.host, names.host)
)
SELECT other.id FROM owned own JOIN owned other USING (provider_id, host)
WHERE own.id = $2 AND other.trait <> own.trait
