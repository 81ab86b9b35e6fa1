-- name: mirrored
SELECT status ->> 'id' AS status_id, stage IN ('COMPLETED', 'CANCELLED') AS closed, labels, assignees
FROM item WHERE id = $1

-- name: lanes
SELECT state, pending.* FROM card LEFT JOIN LATERAL (
    SELECT body AS aim, asker ->> 'key' AS asker_key, actor FROM write_back
    WHERE write_back.item_id = card.item_id AND shown AND status = 'PENDING' AND kind = 'MOVE'
    ORDER BY position DESC LIMIT 1
) pending ON true
WHERE item_id = $1

-- name: shown
SELECT item_id AS owner, id, kind, status, actor, asker ->> 'key' AS actor_key, body AS text, choice,
       CASE WHEN status <> 'PENDING' THEN error END AS error, created_at,
       status = 'PENDING' AND failures > 0 AS retrying
FROM write_back WHERE item_id = ANY($1::uuid[]) AND shown
ORDER BY position

-- name: supersede
-- A comment that failed stays until it is dismissed, since its text is nowhere else.
UPDATE write_back SET shown = false
WHERE item_id = $1 AND shown AND status <> 'PENDING' AND kind <> 'COMMENT'
  AND (kind = ANY($2::text[]) OR kind = 'HAND_OVER' OR kind = 'ASSIGN' AND 'HAND_OVER' = ANY($2))

-- name: one
SELECT item_id, status, asker ->> 'key' AS actor_key FROM write_back
WHERE id = $1 AND NOT by_agent AND rule_id IS NULL

-- name: dismiss
UPDATE write_back SET shown = false WHERE id = $1

-- name: waiting_after
SELECT id, seen FROM write_back
WHERE item_id = $1 AND position > $2 AND status = 'PENDING' AND seen IS NOT NULL

-- name: set_seen
UPDATE write_back SET seen = $2 WHERE id = $1

-- name: set_sent_until
UPDATE write_back SET sent_until = item.updated_at FROM item
WHERE write_back.id = $1 AND item.id = item_id AND item.updated_at >= sent_after

-- name: by_people
-- A write that failed half way may have been taken in part, but no time bounds its echo.
SELECT item.provider_id, entry.id::text, entry.kind, entry.body, actor, asker -> 'accounts' AS accounts,
       move, CASE WHEN entry.status IN ('PENDING', 'SENT') THEN sent_after END AS sent_after,
       sent_until
FROM item JOIN write_back entry ON entry.item_id = item.id
WHERE item.provider_id = ANY($2::text[]) AND item.connection_id = $1
  AND jsonb_typeof(asker -> 'accounts') = 'array'
ORDER BY position

-- name: item_id
SELECT id FROM item WHERE provider_id = $2 AND connection_id = $1

-- name: comments_sent
SELECT count(*) FROM write_back WHERE item_id = $1 AND kind = 'COMMENT' AND status = 'SENT'
