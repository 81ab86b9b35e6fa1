-- name: kinds_of_news
SELECT DISTINCT kind FROM event WHERE serial > $1 AND serial <= $2 AND news

-- name: events
-- The offset keeps the look-up of each card on its key.
WITH matching AS (
    SELECT DISTINCT ON ({distinct}) serial, kind, at, item_id FROM event
    WHERE {events} AND (serial = ANY({also}::bigint[]) OR (
        SELECT true FROM (SELECT * FROM card WHERE item_id = event.item_id OFFSET 0) card
        WHERE {cards}
    ))
    ORDER BY {distinct}, serial DESC
), numbered AS (
    SELECT *, row_number() OVER (PARTITION BY kind ORDER BY serial) AS place,
           count(*) OVER (PARTITION BY kind)
    FROM matching
)
SELECT * FROM numbered WHERE place <= {most} ORDER BY serial

-- name: cards_before
-- A batch of events is stamped with the revision under which their cards' changes are logged.
SELECT serial, item_id, before FROM event, LATERAL (
    SELECT before FROM change
    WHERE item_id = event.item_id AND before <> after AND revision = (
        SELECT stamp FROM event_batch WHERE last_serial >= serial ORDER BY last_serial LIMIT 1
    ) OFFSET 0
) logged
WHERE news AND serial > $1 AND serial <= $2 AND kind = ANY($3::text[])

-- name: awaited_reviews
-- A pull request that is approved, or whose author has changes to make, waits for no reviewer. A
-- wait begins no earlier than its last leaving of drafts, or its reopening. A scope has been read up
-- to now unless it is failing, or its sweep is due.
SELECT item.id, greatest(
           coalesce((pull ->> 'review_requested_at')::timestamptz, told.requested_at, item.created_at),
           told.resumed_at
       ) AS since, scope.watched_since,
       CASE WHEN last_error IS NULL AND sweep_due_at > now() THEN now() ELSE last_sweep_at END
FROM item JOIN scope ON scope.id = item.scope_id, LATERAL (
    SELECT max(at) FILTER (WHERE kind = 'REVIEW_REQUESTED') AS requested_at,
           max(at) FILTER (WHERE kind IN ('MARKED_READY', 'REOPENED')) AS resumed_at
    FROM event WHERE event.item_id = item.id
) told
WHERE item.kind = 'PULL_REQUEST' AND stage = 'OPEN' AND {among}
  AND pull ->> 'review_requested' = 'true' AND pull ->> 'draft' = 'false'
  AND pull ->> 'review' <> 'APPROVED'
  AND (pull ->> 'review' <> 'CHANGES_REQUESTED' OR pull ->> 'changes_answered' = 'true')
  AND scope.watched_since IS NOT NULL AND last_sweep_at IS NOT NULL
  AND (SELECT state <> 'ARCHIVED' FROM card WHERE card.item_id = item.id)
ORDER BY since, item.id

-- name: scope_health
-- An `owner/*` disables a repository that it no longer finds, which may be a slip in permissions.
SELECT scope.id, provider, connection.name, scope.repo, CASE
           WHEN misses >= $1 THEN 'the provider no longer shows it to the credential'
           ELSE coalesce(trouble, last_error, bulk_error, reads.error)
       END, NOT enabled
FROM scope JOIN connection ON connection.id = scope.connection_id
JOIN rate_gate ON rate_gate.connection_id = connection.id
LEFT JOIN (
    SELECT connection_id, repo, min(error) AS error FROM pending_read
    WHERE waiting AND NOT set_aside AND error IS NOT NULL GROUP BY 1, 2
) reads ON reads.connection_id = connection.id AND reads.repo = scope.repo
WHERE enabled OR (left_out AND misses >= $1)
ORDER BY provider, connection.name, scope.repo
