-- name: leaving
SELECT scope.id, scope.repo, scope.former_repos, scope.workspaces, scope.enabled,
       coalesce(scope.lease_until > now(), false) AS sweeping,
       scope.connection_id, connection.tenant_id, connection.provider,
       connection.name, connection.host,
       connection.has_webhook_secret,
       successor.id AS successor_id, successor.connection_id AS successor_connection_id
FROM scope chosen
JOIN connection ON connection.id = chosen.connection_id
JOIN scope ON scope.connection_id = chosen.connection_id AND (scope.id = chosen.id OR (
    $2 AND right(chosen.repo, 2) = '/*' AND NOT scope.named
    AND starts_with(scope.repo, left(chosen.repo, -1))
    AND NOT EXISTS (
        SELECT FROM scope pattern
        WHERE pattern.connection_id = chosen.connection_id AND pattern.id <> chosen.id
          AND right(pattern.repo, 2) = '/*' AND starts_with(scope.repo, left(pattern.repo, -1))
    )
))
LEFT JOIN LATERAL (
    SELECT twin.id, twin.connection_id
    FROM scope twin JOIN connection other ON other.id = twin.connection_id
    WHERE twin.provider_id = scope.provider_id AND twin.id <> scope.id AND twin.enabled
      AND (other.provider, other.host) = (connection.provider, connection.host)
    ORDER BY other.name LIMIT 1
) AS successor ON true
WHERE chosen.id = $1
ORDER BY scope.id <> $1

-- name: count
WITH gone AS MATERIALIZED (SELECT id FROM item WHERE scope_id = ANY($1::uuid[]))
SELECT (SELECT count(*) FROM gone) AS items,
       (SELECT count(*) FROM card JOIN gone ON gone.id = item_id
        WHERE archived_by_person OR lane <> resolved_state) AS local_moves,
       (SELECT count(*) FROM link
        WHERE origin = 'EXPLICIT'
          AND (owner_id IN (SELECT id FROM gone) OR other_id IN (SELECT id FROM gone))) AS links,
       count(*) AS jobs, count(*) FILTER (WHERE finished_at IS NULL) AS open_jobs
FROM job JOIN gone ON gone.id = item_id

-- name: remember
INSERT INTO removed_scope (id, connection_id, repos, provider_id)
SELECT id, connection_id, former_repos || repo, provider_id FROM scope WHERE id = $1

-- name: pass_items_on
UPDATE item SET scope_id = scope.id, connection_id = scope.connection_id, digest = ''
FROM scope WHERE item.scope_id = $1 AND scope.id = $2
RETURNING item.id AS item_id

-- name: items_in
SELECT id FROM item WHERE scope_id = ANY($1::uuid[])

-- name: delete
WITH deleted AS (DELETE FROM scope WHERE id = ANY($1::uuid[]) RETURNING connection_id, repo)
DELETE FROM pending_read USING deleted
WHERE (pending_read.connection_id, pending_read.repo) = (deleted.connection_id, deleted.repo)
