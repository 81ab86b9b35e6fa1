-- name: known
-- This finds what is queued or mirrored under these ids and keys. Later rows win.
SELECT token AS asked, provider_id, scope_provider_id, repo, sigil, number FROM pending_read
WHERE token = ANY($2::text[] || $3::text[]) AND connection_id = $1
UNION ALL
SELECT provider_id, provider_id, scope_provider_id, repo, sigil, number FROM item
WHERE provider_id = ANY($2) AND connection_id = $1
UNION ALL
SELECT key, provider_id, scope_provider_id, repo, sigil, number FROM item
WHERE key = ANY($3) AND holds_key AND connection_id = $1

-- name: agents_ticket
-- It may also be an agent's pull request.
SELECT provider_id, scope_provider_id, repo, sigil, number FROM item
WHERE (provider_id = $2 OR key = $2) AND connection_id = $1 AND (
    EXISTS (SELECT FROM watch WHERE item_id = item.id) OR EXISTS (
        SELECT FROM agent_pull pull
        WHERE (pull.connection_id, pull.scope_provider_id, pull.sigil, pull.number)
            = (item.connection_id, item.scope_provider_id, item.sigil, item.number)
    )
)

-- name: with_head
SELECT provider_id, scope_provider_id, repo, sigil, number FROM item
WHERE head_sha = $2 AND scope_id = $1

-- name: with_label
SELECT provider_id, scope_provider_id, item.repo, sigil, number
FROM card JOIN item ON item.id = card.item_id
WHERE $3 = ANY(card.labels) AND card.state <> 'ARCHIVED'
  AND item.connection_id = $1 AND ($2::uuid IS NULL OR item.scope_id = $2)

-- name: in_cycle
SELECT provider_id, scope_provider_id, item.repo, sigil, number
FROM card JOIN item ON item.id = card.item_id
WHERE item.cycle ->> 'name' = $3 AND card.state <> 'ARCHIVED'
  AND item.connection_id = $1 AND ($2::uuid IS NULL OR item.scope_id = $2)

-- name: in_project
SELECT provider_id, scope_provider_id, item.repo, sigil, number
FROM card JOIN item ON item.id = card.item_id
WHERE item.project ->> 'id' = $2 AND card.state <> 'ARCHIVED' AND item.connection_id = $1

-- name: record
-- The rows of a scope and of its connection are touched rarely, and never waited for. This says
-- whether it skipped one that was locked.
WITH scopes_due AS (
    SELECT id FROM scope
    WHERE id = ANY($3::uuid[])
      AND (unannounced > 0 OR coalesce(last_delivery_at < now() - interval '5 seconds', true))
), heard AS (
    UPDATE scope SET last_delivery_at = now(), unannounced = 0
    WHERE id = ANY(ARRAY(
        SELECT id FROM scope WHERE id = ANY(ARRAY(TABLE scopes_due)) FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING id
), state_due AS (
    SELECT connection_id FROM sweep_state
    WHERE connection_id = $1 AND (
        ($4 AND coalesce(delivered_at <= greatest(
            now() - interval '5 seconds', bad_signature_at, unannounced_at
        ), true))
        OR ($5 AND coalesce(
            bad_signature_at < greatest(
                now() - interval '5 seconds', delivered_at, check_requested_at
            ), true
        ))
    )
), state AS (
    UPDATE sweep_state SET delivered_at = CASE WHEN $4 THEN now() ELSE delivered_at END,
        bad_signature_at = CASE WHEN $5 THEN now() ELSE bad_signature_at END
    WHERE connection_id = (
        SELECT connection_id FROM sweep_state WHERE connection_id = (TABLE state_due)
        FOR NO KEY UPDATE SKIP LOCKED
    )
    RETURNING connection_id
), recorded AS (
    INSERT INTO delivery (connection_id, event, result, detail, keys)
    SELECT $1, left(event, 100), result, left(detail, 300), keys
    FROM jsonb_populate_recordset(NULL::delivery, $2)
)
SELECT now() AS at,
       EXISTS (TABLE scopes_due EXCEPT TABLE heard) OR EXISTS (TABLE state_due EXCEPT TABLE state)
           AS skipped

-- name: record_arrivals
-- Later deliveries may be on record already, and the clock may have stepped back.
WITH arrival AS (
    SELECT least(at, now()) AS at, scope_ids, good, bad_signature
    FROM jsonb_to_recordset($2)
        AS given (at timestamptz, scope_ids uuid[], good boolean, bad_signature boolean)
), heard AS (
    UPDATE scope SET last_delivery_at = greatest(last_delivery_at, latest.at), unannounced = 0
    FROM (
        SELECT scope_id, max(at) AS at FROM arrival, unnest(scope_ids) AS scope_id GROUP BY scope_id
    ) AS latest
    WHERE id = scope_id
)
UPDATE sweep_state SET
    delivered_at = greatest(delivered_at, (SELECT max(at) FROM arrival WHERE good)),
    bad_signature_at = greatest(
        bad_signature_at, (SELECT max(at) FROM arrival WHERE bad_signature)
    )
WHERE connection_id = $1
