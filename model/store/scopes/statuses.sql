-- name: connections
-- A key counts as old from when it came due, and only if it has no error of its own to show.
SELECT connection.id, provider, name, host, NOT has_webhook_secret AS sweep_only, rate_gate.*,
       interval_seconds, cost_seconds, delivered_at AS last_delivery_at,
       coalesce(bad_signature_at >= coalesce(delivered_at, 'epoch'), false) AS bad_signature,
       check_requests > 0 OR (has_webhook_secret AND coalesce(
           bad_signature_at > coalesce(check_requested_at, 'epoch'), false
       )) AS checking,
       clock_timestamp() AS now,
       EXISTS (
           SELECT FROM connection_lease
           WHERE connection_id = connection.id AND work = 'SWEEP' AND until > now()
       ) AS sweeping,
       scopes.*, keys.*
FROM connection
JOIN rate_gate ON rate_gate.connection_id = connection.id
JOIN sweep_state ON sweep_state.connection_id = connection.id,
LATERAL (
    SELECT count(*) AS scopes, count(*) FILTER (WHERE enabled) AS enabled_scopes,
           count(*) FILTER (WHERE enabled AND last_sweep_at IS NULL) AS starting_scopes,
           count(*) FILTER (WHERE enabled AND coalesce(last_error, bulk_error) IS NOT NULL)
               AS failing_scopes,
           count(*) FILTER (WHERE enabled AND outage) AS scopes_in_outage,
           min(last_sweep_at) FILTER (WHERE enabled) AS last_sweep_at,
           min(sweep_due_at) FILTER (WHERE enabled) AS next_sweep_at,
           min(sweep_due_at) FILTER (WHERE enabled AND last_error IS NULL) AS healthy_due_at
    FROM scope WHERE connection_id = connection.id
) AS scopes,
LATERAL (
    SELECT count(*) FILTER (WHERE feed = 'WEBHOOK') AS pending,
           min(greatest(queued_at, due_at)) FILTER (WHERE attempts = 0) AS oldest_key_at
    FROM pending_read
    WHERE connection_id = connection.id AND waiting AND feed IN ('WEBHOOK', 'SWEEP')
      AND NOT on_demand
) AS keys
ORDER BY provider DESC, name

-- name: scopes
-- With $2, this gives only the enabled scopes that have a problem of their own, and counts no
-- items.
SELECT scope.*, connection.provider, connection.host, connection.name AS connection,
       NOT connection.has_webhook_secret AS sweep_only,
       scope.left_out AND scope.misses < 2 AS archived,
       scope.misses >= 2 AS missing, coalesce(scope.lease_until > now(), false) AS in_bulk_work,
       CASE WHEN scope.misses >= 2 AND (scope.enabled OR scope.left_out) THEN (
           SELECT min(purge_due_at) FROM item
           WHERE scope_id = scope.id AND purge_due_at IS NOT NULL AND (
               (SELECT true FROM job WHERE item_id = item.id LIMIT 1)
               OR (SELECT true FROM write_back WHERE item_id = item.id LIMIT 1)
           )
       ) END AS purge_due_at,
       scope.enabled AND scope.sweep_due_at <= now() AS is_due,
       CASE WHEN scope.enabled THEN scope.sweep_due_at END AS next_sweep_at,
       coalesce(waiting.keys, 0) AS pending, coalesce(waiting.aside, 0) AS aside,
       waiting.read_error, coalesce(counted.items, 0) AS items,
       coalesce(counted.archived_items, 0) AS archived_items,
       CASE WHEN right(scope.repo, 2) = '/*' THEN EXISTS (
           SELECT FROM scope under
           WHERE under.connection_id = scope.connection_id AND under.provider_id IS NOT NULL
             AND starts_with(under.repo, left(scope.repo, -1))
       ) ELSE scope.provider_id IS NOT NULL AND scope.misses = 0 END AS found
FROM scope JOIN connection ON connection.id = scope.connection_id
LEFT JOIN (
    SELECT connection_id, repo, count(*) FILTER (WHERE feed = 'WEBHOOK') AS keys,
           count(*) FILTER (WHERE set_aside) AS aside,
           min(error) FILTER (WHERE NOT set_aside) AS read_error
    FROM pending_read WHERE waiting GROUP BY 1, 2
) waiting ON waiting.connection_id = connection.id AND waiting.repo = scope.repo
LEFT JOIN (
    SELECT provider, repo, sum(cards) FILTER (WHERE state <> 'ARCHIVED')::int AS items,
           sum(cards) FILTER (WHERE state = 'ARCHIVED')::int AS archived_items
    FROM card_count WHERE NOT $2 GROUP BY 1, 2
) counted ON counted.provider = connection.provider AND counted.repo = lower(scope.repo)
WHERE ($1::uuid[] IS NULL OR scope.id = ANY($1)) AND (NOT $2 OR (scope.enabled AND (
    coalesce(last_error, bulk_error, read_error) IS NOT NULL OR misses >= 2 OR aside > 0
    OR (unannounced > 1 AND has_webhook_secret) OR skipped > 0 OR notes <> '{}'
)))
ORDER BY connection.provider DESC, connection.name, scope.repo

-- name: also_mirrored_by
-- Two workspaces at one host may each have a team of one name, so the provider's id decides.
SELECT DISTINCT chosen.id AS owner, other.name
FROM scope chosen
JOIN connection own ON own.id = chosen.connection_id
JOIN connection other ON (other.provider, other.host) = (own.provider, own.host)
  AND other.id <> own.id
JOIN scope twin ON twin.connection_id = other.id AND twin.enabled AND twin.misses < 2
WHERE chosen.id = ANY($1::uuid[]) AND (twin.provider_id = chosen.provider_id OR (
    right(chosen.repo, 2) = '/*' AND twin.provider_id IS NOT NULL
    AND starts_with(twin.repo, left(chosen.repo, -1))
))
ORDER BY other.name

-- name: mirrored
SELECT provider, repo FROM scope JOIN connection ON connection.id = connection_id
WHERE enabled AND provider_id IS NOT NULL AND right(repo, 2) <> '/*'

-- name: was_removed
SELECT EXISTS (
    SELECT FROM removed_scope JOIN connection ON connection.id = connection_id
    WHERE $1 = ANY(repos) AND $2 IN ('', host)
)

-- name: search
SELECT scope.id, repo FROM scope JOIN connection ON connection.id = connection_id
WHERE coalesce(provider = $1, true) AND coalesce(name = $2, true)
  AND strpos(lower(repo), lower($3)) > 0
ORDER BY repo COLLATE "C", scope.id

-- name: data_range
-- A scope that its provider does not have has no data to wait for.
SELECT count(*) FILTER (WHERE finished_since IS NULL OR finished_since > $1) AS scopes_behind,
       CASE WHEN bool_and(finished_since IS NOT NULL) THEN max(finished_since) END
           AS finished_since,
       coalesce(bool_and(
           is_read AND least(finished_wanted_since, $2::timestamptz) <= $1
       ) FILTER (WHERE finished_since IS NULL OR finished_since > $1), false) AS fetching,
       count(*) FILTER (WHERE lacks_backlog) AS scopes_without_backlog,
       max(backlog_since) FILTER (WHERE lacks_backlog) AS backlog_since,
       coalesce(bool_and(backlog_wanted AND is_read)
                FILTER (WHERE lacks_backlog), false) AS fetching_backlog
FROM scope JOIN connection ON connection.id = connection_id,
     LATERAL (
         SELECT provider = ANY($3::text[]) AND coalesce(backlog_since > 'epoch', true)
                    AS lacks_backlog,
                connection.id = ANY($4::uuid[]) AND coalesce(last_error, bulk_error) IS NULL
                    AS is_read
     ) AS own
WHERE enabled AND right(repo, 2) <> '/*' AND misses < 2 AND (provider_id IS NOT NULL OR misses = 0)
