-- name: set_policy
UPDATE team SET policy = $2 WHERE id = $1

-- name: changes
SELECT change_id, origin_id, team_id, team.name AS team_name, field, target, added, removed, status,
       status = 'DISMISSED'
       AND holds @> jsonb_build_array(jsonb_build_object('change_id', change_id)) AS holds
FROM drift JOIN team_origin origin ON origin.id = origin_id JOIN team ON team.id = team_id
WHERE coalesce(change_id = ANY($1::text[]), status = 'PENDING')

-- name: decide
UPDATE drift SET status = $2 WHERE change_id = ANY($1::text[])
