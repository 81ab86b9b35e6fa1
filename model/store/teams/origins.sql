-- name: of_teams
SELECT origin.id, team_id, leads, observed, holds, team.policy, team.name, team.description
FROM team_origin origin JOIN team ON team.id = team_id
WHERE team_id = ANY($1::uuid[])

-- name: at_site
SELECT id, team_id FROM team_origin WHERE provider = $1 AND host = $2

-- name: set_observed
UPDATE team_origin SET observed = given.observed
FROM jsonb_populate_recordset(NULL::team_origin, $1) AS given
WHERE team_origin.id = given.id AND team_origin.observed <> given.observed

-- name: set_holds
UPDATE team_origin SET holds = given.holds
FROM jsonb_populate_recordset(NULL::team_origin, $1) AS given
WHERE team_origin.id = given.id AND team_origin.holds <> given.holds

-- name: open_tenures
SELECT id, origin_id, trait, target, title, strength, email FROM tenure
WHERE team_id = ANY($1::uuid[]) AND origin_id IS NOT NULL AND valid_to IS NULL

-- name: describe
UPDATE team SET name = coalesce(given.name, team.name),
                description = coalesce(given.description, team.description)
FROM jsonb_populate_recordset(NULL::team, $1) AS given WHERE team.id = given.id

-- name: close
UPDATE tenure SET valid_to = now() WHERE id = ANY($1::uuid[])

-- name: open
INSERT INTO tenure (
    team_id, origin_id, provider, host, trait, target, title, strength, email, valid_from
)
SELECT origin.team_id, origin.id, origin.provider, origin.host, trait, target, title, strength,
       email, valid_from
FROM jsonb_populate_recordset(NULL::tenure, $1) AS given
JOIN team_origin origin ON origin.id = given.origin_id

-- name: retitle
UPDATE tenure SET title = given.title
FROM jsonb_populate_recordset(NULL::tenure, $1) AS given WHERE tenure.id = given.id

-- name: flag
-- A change that nobody decided keeps its id when it comes back. A decided one stays as history.
WITH undecided AS MATERIALIZED (
    SELECT * FROM drift
    WHERE origin_id = ANY($1::uuid[]) AND status NOT IN ('APPROVED', 'DISMISSED')
), given AS (
    SELECT DISTINCT ON (origin_id, field, target)
           coalesce(undecided.change_id, md5(gen_random_uuid()::text)) AS change_id,
           origin_id, field, target, old_value, new_value, found.added, found.removed
    FROM jsonb_populate_recordset(NULL::drift, $2) AS found
    LEFT JOIN undecided USING (origin_id, field, target, old_value, new_value)
    ORDER BY origin_id, field, target, undecided.status <> 'PENDING'
), ended AS (
    UPDATE drift SET status = CASE
        WHEN (origin_id, field, target) IN (SELECT origin_id, field, target FROM given)
        THEN 'SUPERSEDED' ELSE 'RESOLVED' END
    WHERE origin_id = ANY($1) AND status = 'PENDING'
      AND change_id NOT IN (SELECT change_id FROM given)
)
INSERT INTO drift (change_id, origin_id, field, target, old_value, new_value, added, removed)
SELECT * FROM given
ON CONFLICT (change_id) DO UPDATE SET status = 'PENDING', seen_at = now()
WHERE drift.status <> 'PENDING'

-- name: flagged
SELECT change_id, origin_id, team_id, team.name AS team_name, field, target, added, removed, status,
       status = 'DISMISSED'
       AND holds @> jsonb_build_array(jsonb_build_object('change_id', change_id)) AS holds
FROM drift JOIN team_origin origin ON origin.id = origin_id JOIN team ON team.id = team_id
WHERE coalesce(change_id = ANY($1::text[]), status = 'PENDING')

-- name: set_status
UPDATE drift SET status = $2 WHERE change_id = ANY($1::text[])
