-- The column `token` holds an item's id or key. To avoid deadlocks, statements that wait for rows
-- lock them in its order; see also `model/store/db/lock_timeouts.py`.

-- name: enqueue
-- A key that was just read still waits out its rest, which is longer for check events. A delivery
-- cuts a backoff short; other feeds leave it.
INSERT INTO pending_read AS old (
    connection_id, feed, token, provider_id, scope_provider_id, key, repo, sigil, number, moved,
    only_checks
)
SELECT $1, $2, token, provider_id, scope_provider_id, key, repo, sigil, number, moved, only_checks
FROM jsonb_populate_recordset(NULL::pending_read, $3)
ORDER BY token
ON CONFLICT (token, connection_id) DO UPDATE SET
    generation = old.generation + 1,
    waiting = true,
    on_demand = false,
    moved = excluded.moved OR (old.moved AND old.waiting),
    only_checks = excluded.only_checks AND (old.only_checks OR NOT old.waiting),
    feed = CASE WHEN old.waiting AND (old.feed = 'WEBHOOK' OR excluded.feed = 'AUDIT')
                THEN old.feed ELSE excluded.feed END,
    queued_at = CASE WHEN old.waiting THEN old.queued_at ELSE now() END,
    due_at = CASE
        WHEN old.attempts > 0 AND excluded.feed = 'WEBHOOK'
            THEN least(old.due_at, now() + interval '1 second')
        WHEN excluded.only_checks AND NOT old.waiting THEN greatest(old.due_at, old.checks_due_at)
        WHEN old.only_checks AND NOT excluded.only_checks AND old.waiting AND old.attempts = 0
            THEN least(old.due_at, now())
        ELSE old.due_at
    END

-- name: hold
INSERT INTO pending_read (
    connection_id, feed, waiting, token, provider_id, scope_provider_id, key, repo, sigil, number
)
SELECT $1, 'WEBHOOK', false, token, provider_id, scope_provider_id, key, repo, sigil, number
FROM jsonb_populate_recordset(NULL::pending_read, $2)
ORDER BY token
ON CONFLICT DO NOTHING

-- name: release_held
UPDATE pending_read SET waiting = true, queued_at = now()
WHERE connection_id = $1 AND repo = ANY($2::text[]) AND NOT waiting
RETURNING token

-- name: claim
-- A mirrored item's own key and scope beat the queued ones. A row comes back even if none is due.
WITH due AS (
    SELECT token FROM pending_read
    WHERE connection_id = $1 AND waiting AND feed = $3 AND due_at <= now()
      AND (lease_until IS NULL OR lease_until < now())
      AND NOT EXISTS (SELECT FROM rate_gate WHERE connection_id = $1 AND reads_paused_until > now())
    ORDER BY due_at LIMIT $4
    FOR UPDATE SKIP LOCKED
), claimed AS (
    UPDATE pending_read SET lease_owner = $2, lease_until = now() + $5::interval,
        check_reads = CASE WHEN checks_due_at > now() - interval '1 minute'
                           THEN check_reads + only_checks::int ELSE 0 END,
        only_checks = true
    WHERE connection_id = $1 AND token = ANY(ARRAY(SELECT token FROM due))
    RETURNING *
)
SELECT read_number.read_number, began, token, generation, feed, moved, on_demand,
       claimed.provider_id,
       coalesce(item.scope_provider_id, claimed.scope_provider_id) AS scope_provider_id,
       coalesce(item.repo, claimed.repo) AS repo,
       coalesce(item.sigil, claimed.sigil) AS sigil,
       coalesce(item.number, claimed.number) AS number
FROM clock_timestamp() AS began
CROSS JOIN nextval('read_number') AS read_number
LEFT JOIN claimed ON true
LEFT JOIN item ON item.provider_id = claimed.provider_id AND item.connection_id = $1

-- name: renew
UPDATE pending_read SET lease_until = now() + $4::interval
WHERE connection_id = $1 AND token = ANY(ARRAY(
    SELECT token FROM pending_read
    WHERE token = ANY($3::text[]) AND connection_id = $1 AND lease_owner = $2
    FOR UPDATE SKIP LOCKED
))

-- name: acknowledge
-- A key that was queued again while it was read waits again. Only a webhook's key rests before its
-- next read. In a storm of check events the rest doubles each time, up to twenty times the usual.
WITH held AS MATERIALIZED (
    SELECT token FROM pending_read
    WHERE token = ANY($3::text[]) AND connection_id = $1 AND lease_owner = $2
    ORDER BY token FOR UPDATE
), acknowledged AS (
    UPDATE pending_read SET
        waiting = pending_read.generation <> given.generation,
        queued_at = now(),
        checks_due_at = now() + $5::interval * least(2 ^ least(check_reads, 5), 20),
        due_at = CASE
            WHEN feed <> 'WEBHOOK' THEN now()
            WHEN only_checks AND pending_read.generation <> given.generation
                THEN now() + $5::interval * least(2 ^ least(check_reads, 5), 20)
            ELSE now() + $5::interval
        END,
        lease_owner = NULL, lease_until = NULL, attempts = 0, error = NULL, set_aside = false
    FROM unnest($3, $4::bigint[]) AS given (token, generation)
    WHERE pending_read.token = given.token AND connection_id = $1
      AND pending_read.token = ANY(ARRAY(SELECT token FROM held))
)
SELECT EXISTS (SELECT FROM scope WHERE connection_id = $1 AND outage)

-- name: back_off
-- The delay doubles, with jitter, up to a minute if the request failed and an hour if the item did.
-- Keys that failed together come due together, and an outage's failures do not count against one.
WITH held AS MATERIALIZED (
    SELECT token FROM pending_read WHERE token = ANY($2::text[]) AND connection_id = $1
    ORDER BY token FOR UPDATE
)
UPDATE pending_read SET
    due_at = now() + (SELECT 0.75 + random() / 2) * least(
        $4::interval * 2 ^ CASE WHEN set_aside = $5 THEN least(attempts, 20) ELSE 0 END,
        CASE WHEN $5 THEN interval '1 hour' ELSE interval '1 minute' END
    ),
    attempts = CASE WHEN set_aside = $5 THEN attempts + 1 ELSE 1 END,
    error = given.error, set_aside = $5, waiting = true,
    lease_owner = NULL, lease_until = NULL
FROM unnest($2, $3::text[]) AS given (token, error)
WHERE pending_read.token = given.token AND connection_id = $1
  AND pending_read.token = ANY(ARRAY(SELECT token FROM held))

-- name: pause
-- The pause doubles if the last has only just ended. A read that fails during one adds nothing.
WITH next AS (
    SELECT CASE WHEN reads_paused_until > now() - $3::float * interval '3 seconds'
                THEN least(2 * pause_seconds, $3) ELSE $2::float END AS seconds
    FROM rate_gate WHERE connection_id = $1
)
UPDATE rate_gate SET pause_seconds = seconds,
    reads_paused_until = now() + seconds * interval '1 second'
FROM next WHERE connection_id = $1 AND coalesce(reads_paused_until <= now(), true)

-- name: show_outage
-- The reader's keys go to the back, so that the next try is of others. What is set aside stays so.
WITH held AS MATERIALIZED (
    SELECT token FROM pending_read
    WHERE connection_id = $1 AND waiting
      AND (lease_owner = $2 OR (lease_owner IS NULL AND attempts = 0))
    ORDER BY token FOR UPDATE
)
UPDATE pending_read SET
    due_at = CASE WHEN lease_owner IS NULL THEN due_at ELSE now() END,
    attempts = attempts + 1, error = $3, lease_owner = NULL, lease_until = NULL
WHERE connection_id = $1 AND token = ANY(ARRAY(SELECT token FROM held))

-- name: other_items
-- The pick is random among a few scopes' newest items, so one bad item cannot mislead for long.
SELECT DISTINCT ON (inside) inside, item.*
FROM (
    SELECT id, repo = ANY($2::text[]) AS inside FROM scope WHERE connection_id = $1 AND enabled
    ORDER BY inside DESC, random() LIMIT cardinality($2) + 20
) scope, LATERAL (
    SELECT provider_id, scope_provider_id, repo, sigil, number FROM item
    WHERE scope_id = scope.id AND presence = 'PRESENT' AND provider_id <> ALL($3::text[])
      AND key <> ALL($3) AND NOT EXISTS (
          SELECT FROM pending_read
          WHERE token = item.provider_id AND connection_id = $1 AND set_aside
      )
    ORDER BY id DESC LIMIT 20
) item
ORDER BY inside, random()

-- name: next_due_in
SELECT extract(epoch FROM greatest(
    due_at, (SELECT reads_paused_until FROM rate_gate WHERE connection_id = $1)
) - clock_timestamp())::float
FROM pending_read
WHERE connection_id = $1 AND waiting AND feed = $2 AND lease_until IS NULL
ORDER BY due_at LIMIT 1

-- name: untried
SELECT EXISTS (SELECT FROM pending_read WHERE connection_id = $1 AND waiting AND attempts = 0)

-- name: failing
SELECT coalesce(key, token) AS name, error FROM pending_read
WHERE connection_id = $1 AND waiting AND error IS NOT NULL
ORDER BY 1 LIMIT 100

-- name: try_now
WITH resumed AS (UPDATE rate_gate SET reads_paused_until = NULL WHERE connection_id = $1)
UPDATE pending_read SET due_at = now()
WHERE connection_id = $1 AND token = ANY(ARRAY(
    SELECT token FROM pending_read
    WHERE connection_id = $1 AND waiting AND attempts > 0 AND NOT set_aside AND due_at > now()
    FOR UPDATE SKIP LOCKED
))

-- name: retry_set_aside
UPDATE pending_read SET due_at = now() WHERE set_aside AND coalesce(token = $1, true)
RETURNING connection_id, feed
