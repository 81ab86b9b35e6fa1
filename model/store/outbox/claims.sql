-- name: claim
-- An item has one entry under way at most: its oldest, unless a later one is being sent.
WITH due AS (
    SELECT entry.id FROM write_back entry JOIN item ON item.id = entry.item_id
    WHERE entry.status = 'PENDING' AND due_at <= now()
      AND coalesce(entry.connection_id, item.connection_id) = $1
      AND (lease_until IS NULL OR lease_until < now())
      AND NOT ($4 AND by_agent AND entry.kind <> 'OPEN_PULL_REQUEST')
      AND NOT EXISTS (
          SELECT FROM write_back other
          WHERE other.item_id = entry.item_id AND other.status = 'PENDING'
            AND (other.position < entry.position OR other.lease_until >= now())
      )
    ORDER BY position LIMIT $2
    FOR UPDATE OF entry SKIP LOCKED
)
UPDATE write_back entry SET
    lease_until = now() + $3::interval, claims = claims + 1,
    -- A worker whose lease has lapsed may have sent the comment at any time until now.
    in_flight_at = CASE WHEN lease_until IS NOT NULL AND in_flight_at IS NOT NULL
                   THEN now() ELSE in_flight_at END
FROM item
WHERE entry.id = ANY(ARRAY(SELECT id FROM due)) AND item.id = entry.item_id
RETURNING entry.id, entry.kind, entry.body, actor, by_agent, activity, move, claims, failures,
          own_failures, now() - failing_since AS failing_for, now() - in_flight_at AS unconfirmed_for,
          choice, seen, sent_after, provider_id, scope_provider_id, repo, sigil, number,
          (SELECT state_id FROM job WHERE id = job_id), (SELECT requeued FROM job WHERE id = job_id)

-- name: begin_move
UPDATE write_back SET move = $3, sent_after = coalesce(sent_after, $4)
WHERE id = $1 AND claims = $2 AND status = 'PENDING' RETURNING id

-- name: try_now
-- A comment whose reply was lost is still looked for, and waited for, before it is sent again.
UPDATE write_back SET due_at = now()
WHERE id = ANY(ARRAY(
    SELECT entry.id FROM write_back entry JOIN item ON item.id = entry.item_id
    WHERE entry.status = 'PENDING' AND failures > 0 AND due_at > now()
      AND coalesce(entry.connection_id, item.connection_id) = $1
    FOR UPDATE OF entry SKIP LOCKED
))
