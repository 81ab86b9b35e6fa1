-- name: last
SELECT began_at, read_number, scopes, complete, error FROM team_import
WHERE connection_id = $1 AND began_at IS NOT NULL

-- name: record_failure
INSERT INTO team_import (connection_id, error) VALUES ($1, $2)
ON CONFLICT (connection_id) DO UPDATE SET error = $2

-- name: record
INSERT INTO team_import (connection_id, began_at, scopes, complete, notes, read_number)
VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (connection_id) DO UPDATE
SET began_at = $2, scopes = $3, complete = $4, notes = $5, read_number = $6, error = NULL

-- name: put_projects
WITH given AS (
    SELECT DISTINCT ON (id) * FROM jsonb_to_recordset($2) AS given (id text, key text, name text)
), dropped AS (
    DELETE FROM project
    WHERE $3 AND connection_id = $1 AND provider_id NOT IN (SELECT id FROM given)
)
INSERT INTO project (connection_id, provider_id, key, name) SELECT $1, id, key, name FROM given
ON CONFLICT (provider_id, connection_id) DO UPDATE SET key = excluded.key, name = excluded.name
WHERE (project.key, project.name) <> (excluded.key, excluded.name)

-- name: known
SELECT id, team_id, connection_id, provider_id, key, leads, gone, observed FROM team_origin
WHERE provider = $1 AND host = $2

-- name: put_teams
-- The key is the provider's, whatever the policy.
INSERT INTO team (id, key, name, description)
SELECT team_id, key, observed ->> 'name', observed ->> 'description'
FROM jsonb_populate_recordset(NULL::team_origin, $1)
ON CONFLICT (id) DO UPDATE SET key = excluded.key WHERE team.key <> excluded.key

-- name: put_origins
INSERT INTO team_origin (
    id, team_id, provider_id, key, gone, observed, connection_id, provider, host
)
SELECT id, team_id, provider_id, key, gone, observed, $2, $3, $4
FROM jsonb_populate_recordset(NULL::team_origin, $1)
ON CONFLICT (id) DO UPDATE SET
    key = excluded.key, gone = excluded.gone, observed = excluded.observed, connection_id = $2
