-- name: merge
-- Whatever led to the merged team leads straight to the kept one, so no chain is ever walked.
WITH earlier AS (UPDATE merged_team SET team_id = $2, revision = $3 WHERE team_id = $1),
     origins AS (UPDATE team_origin SET team_id = $2, leads = false WHERE team_id = $1),
     tenures AS (UPDATE tenure SET team_id = $2 WHERE team_id = $1),
     fallbacks AS (UPDATE fallback SET team_id = $2 WHERE team_id = $1)
INSERT INTO merged_team (id, key, team_id, made_by_hand, revision)
SELECT id, key, $2, NOT EXISTS (SELECT FROM team_origin WHERE team_id = $1 AND leads), $3
FROM team WHERE id = $1

-- name: drop_doubled_fallbacks
-- Of a team's rules for one scope, the one that ranks first on the ladder stays.
DELETE FROM fallback WHERE team_id = $1 AND id NOT IN (
    SELECT DISTINCT ON (scope_type, lower(scope_id)) id FROM fallback WHERE team_id = $1
    ORDER BY scope_type, lower(scope_id), priority DESC, created_at DESC
)
