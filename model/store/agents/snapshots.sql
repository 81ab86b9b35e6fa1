-- name: load
WITH concerned AS (
    SELECT id FROM item WHERE provider_id = ANY($2::text[]) AND connection_id = $1
    UNION SELECT item_id FROM watch WHERE item_id = ANY($3::uuid[])
    UNION SELECT item_id FROM job WHERE item_id = ANY($3) AND finished_at IS NULL
)
SELECT item.id, item.provider_id, item.scope_provider_id, item.repo,
       item.sigil, item.number, item.presence, coalesce(scope.enabled, false) AS enabled,
       coalesce(item.updated_at >= watch.updated_at, true) AS mirror_is_current,
       item.assignees,
       -- A provider's own relations are left to the live read, which knows them better.
       (SELECT jsonb_agg(DISTINCT jsonb_build_array(id, key)) FROM (
            SELECT blocker.provider_id AS id, blocker.key FROM (
                SELECT target_id AS id FROM link
                WHERE source_id = item.id AND relation = 'BLOCKED_BY' AND origin <> 'NATIVE'
                UNION
                SELECT source_id FROM link
                WHERE target_id = item.id AND relation = 'BLOCKS' AND origin <> 'NATIVE'
            ) linked
            JOIN item blocker USING (id) JOIN scope home ON home.id = blocker.scope_id
            WHERE home.enabled AND blocker.presence = 'PRESENT' AND blocker.id <> item.id
              AND blocker.stage NOT IN ('COMPLETED', 'CANCELLED')
            UNION ALL
            -- One that is about to be mirrored counts as open until it has been read.
            SELECT other_key, other_key FROM link
            WHERE owner_id = item.id AND relation = 'BLOCKED_BY' AND origin <> 'NATIVE'
              AND other_id IS NULL
              AND EXISTS (SELECT FROM pending_read WHERE pending_read.key = other_key AND waiting)
        ) open) AS blockers,
       watch.*, watch.owed AS needs_run,
       job.id AS job_id, job.agent AS job_agent, job.phase, job.detail, job.requeued,
       job.follows_up,
       EXISTS (SELECT FROM job any_job WHERE any_job.item_id = item.id) AS has_had_job,
       (SELECT jsonb_object_agg(identity, at) FROM baseline WHERE scope_id = item.scope_id)
           AS baselines,
       ARRAY(
           SELECT id::text FROM write_back
           WHERE write_back.item_id = item.id AND by_agent AND id::text = ANY($4::text[])
       ) AS own_comments,
       (SELECT jsonb_agg(move) FROM write_back
        WHERE write_back.item_id = item.id AND by_agent AND status = 'PENDING'
          AND move IS NOT NULL) AS own_moves,
       (SELECT write_back.id::text FROM write_back, (
            SELECT id, ending FROM job reported
            WHERE reported.item_id = item.id AND ending IN ('BLOCKED', 'DONE')
            ORDER BY serial DESC LIMIT 1
        ) latest
        WHERE job_id = latest.id AND latest.ending = 'BLOCKED' AND kind = 'COMMENT'
        ORDER BY position DESC LIMIT 1) AS blocked_comment
FROM item
LEFT JOIN scope ON scope.id = item.scope_id
LEFT JOIN watch ON watch.item_id = item.id
LEFT JOIN job ON job.item_id = item.id AND job.finished_at IS NULL
WHERE item.id = ANY(ARRAY(SELECT id FROM concerned))

-- name: unblocked
SELECT connection_id, provider_id, scope_provider_id, repo, sigil, number
FROM watch JOIN item ON item.id = watch.item_id
WHERE action = 'WAIT' AND (item_id = ANY($2::uuid[]) OR blocker_ids && ARRAY(
    SELECT provider_id FROM item
    WHERE id = ANY($1::uuid[]) AND (stage IN ('COMPLETED', 'CANCELLED') OR presence <> 'PRESENT')
))

-- name: add_baselines
WITH recorded AS (
    INSERT INTO baseline (scope_id, identity, at)
    SELECT id, unnest($3::text[]), $4 FROM scope
    WHERE provider_id = ANY($2::text[]) AND connection_id = $1
    ON CONFLICT DO NOTHING
    RETURNING scope_id, identity
)
SELECT provider_id, scope_provider_id, item.repo, sigil, number
FROM recorded JOIN item USING (scope_id) JOIN card ON card.item_id = item.id
WHERE card.assignees && ARRAY[identity, lower(item.provider) || ':' || identity]
  AND item.kind = 'ISSUE' AND presence = 'PRESENT' AND stage NOT IN ('COMPLETED', 'CANCELLED')
  AND NOT EXISTS (SELECT FROM watch WHERE watch.item_id = item.id)

-- name: set_needs_run
UPDATE watch SET owed = true
WHERE item_id = ANY($1::uuid[]) AND agent = ANY($2::text[]) AND action IN ('RUN', 'WAIT')
  AND NOT EXISTS (SELECT FROM job WHERE job.item_id = watch.item_id AND finished_at IS NULL)
RETURNING item_id

-- name: mark_seen
-- A newer read or write of the ticket stands.
-- unlogged: no card shows the state in which a job found its ticket.
WITH seen AS (
    UPDATE watch SET owed = false
    WHERE item_id = (SELECT item_id FROM job WHERE id = $1) AND read_number = $4
)
UPDATE job SET state_id = $2
WHERE id = $1 AND (state_id IS NULL OR NOT EXISTS (
    SELECT FROM watch WHERE watch.item_id = job.item_id AND updated_at > $3
))

-- name: unreported
SELECT connection_id, provider_id, scope_provider_id, repo, sigil, number FROM item
WHERE connection_id = $1 AND id = ANY(ARRAY(
    SELECT item_id FROM watch JOIN item ON item.id = watch.item_id
    WHERE action = 'WAIT' OR item.updated_at > watch.updated_at
    UNION
    SELECT item_id FROM job LEFT JOIN watch USING (item_id)
    WHERE finished_at IS NULL AND (phase = 'WAITING' OR open_prompt IS NOT NULL)
    UNION
    SELECT item.id FROM baseline JOIN item USING (scope_id) JOIN card ON card.item_id = item.id
    WHERE identity = ANY($2::text[]) AND item.kind = 'ISSUE' AND card.state NOT IN ('DONE', 'ARCHIVED')
      AND card.assignees && ARRAY[identity, lower(item.provider) || ':' || identity]
      AND NOT EXISTS (SELECT FROM watch WHERE watch.item_id = item.id)
))
