-- name: items
-- The item itself comes first. The others are its pull requests, or the issues that show it.
SELECT item.id, item.kind = 'PULL_REQUEST' AS is_pull, item.created_at AS start, item.started_at,
       CASE WHEN item.stage IN ('COMPLETED', 'CANCELLED')
            THEN coalesce(item.closed_at, item.updated_at)
            WHEN item.presence IN ('TRASHED', 'DELETED', 'MOVED', 'ARCHIVED')
            THEN card.archived_at END AS end,
       CASE WHEN card.archive_reason IN ('OUT_OF_SCOPE', 'SCOPE_DISABLED', 'SCOPE_MISSING')
            THEN card.archived_at END AS unwatched_since,
       card.lane, card.in_lane_since
FROM item JOIN card ON card.item_id = item.id
WHERE item.id = ANY($1::uuid || ARRAY(
    SELECT pull_id FROM shown_pull WHERE issue_id = $1
    UNION SELECT issue_id FROM shown_pull WHERE pull_id = $1
))
ORDER BY item.id <> $1

-- name: events
SELECT {columns} FROM event WHERE item_id = ANY($1::uuid[]) ORDER BY serial

-- name: now
SELECT now()
