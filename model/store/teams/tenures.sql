-- name: policy
SELECT policy FROM team WHERE id = $1

-- name: stated_before
SELECT tenure.id FROM tenure JOIN jsonb_populate_recordset(NULL::tenure, $2) AS given
    USING (trait, target)
WHERE tenure.team_id = $1 AND tenure.host IS NOT DISTINCT FROM given.host
  AND tenure.origin_id IS NULL AND tenure.valid_to IS NULL

-- name: state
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

-- name: erase
DELETE FROM tenure WHERE id = ANY($1::uuid[])

-- name: same_project
SELECT other.id
FROM tenure own
JOIN tenure other ON other.team_id = own.team_id AND other.trait <> own.trait
JOIN project ON ARRAY['PROJECT ' || lower(project.provider_id), 'PROJECT_KEY ' || lower(project.key)]
             @> ARRAY[own.trait || ' ' || own.target, other.trait || ' ' || other.target]
JOIN connection ON connection.id = project.connection_id
WHERE own.id = $1 AND other.valid_to IS NULL
  AND connection.host = coalesce(own.host, connection.host)
  AND connection.host = coalesce(other.host, connection.host)
