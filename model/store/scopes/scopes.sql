-- name: of_connection
SELECT * FROM scope WHERE connection_id = $1 ORDER BY repo

-- name: near
SELECT * FROM scope
WHERE connection_id = $1
  AND (repo = ANY($2::text[]) OR former_repos && $2 OR provider_id = ANY($3::text[]))

-- name: removed_near
SELECT repos, provider_id FROM removed_scope
WHERE connection_id = $1 AND (repos && $2::text[] OR provider_id = ANY($3::text[]))

-- name: forget_removal
DELETE FROM removed_scope WHERE connection_id = $1 AND $2 = ANY(repos)

-- name: with_connection
SELECT connection.*, connection_id, repo FROM scope JOIN connection ON connection.id = connection_id
WHERE provider = $1 AND lower(repo) = lower($2) AND coalesce(name = $3, true)
ORDER BY enabled DESC

-- name: add
-- A scope that a person named has yet to be looked up, which is a sweep's work.
INSERT INTO scope (connection_id, repo, provider_id, named, requests)
VALUES ($1, $2, $3, $3::text IS NULL, ($3 IS NULL)::int)
RETURNING id

-- name: mark_named
UPDATE scope SET named = true WHERE id = ANY($1::uuid[]) AND NOT named

-- name: set_enabled
-- A person's choice for the scope itself overrides its being left out or off with its `owner/*`.
UPDATE scope SET enabled = $2, left_out = false, disabled_with = NULL, watched_since = NULL
WHERE id = $1 AND (enabled <> $2 OR left_out OR disabled_with IS NOT NULL)
RETURNING id

-- name: disable_under
UPDATE scope SET enabled = false, disabled_with = $2
WHERE connection_id = $1 AND starts_with(repo, left($2, -1)) AND enabled
RETURNING id

-- name: pass_items_on
-- An item is in the scope that read it last, and would leave the board with that one.
-- unlogged: the scopes are marked dirty, and the recompute logs each card that differs.
WITH successor AS (
    SELECT DISTINCT ON (scope.id) scope.id AS giver_id, twin.id, twin.connection_id
    FROM scope JOIN connection own ON own.id = scope.connection_id
    JOIN connection other ON (other.provider, other.host) = (own.provider, own.host)
    JOIN scope twin ON twin.connection_id = other.id AND twin.provider_id = scope.provider_id
    WHERE scope.id = ANY($1::uuid[]) AND twin.enabled AND twin.misses < 2
    ORDER BY scope.id, other.name
), passed AS (
    UPDATE item SET scope_id = successor.id, connection_id = successor.connection_id, digest = ''
    FROM successor WHERE item.scope_id = successor.giver_id
    RETURNING successor.id, successor.connection_id
)
SELECT DISTINCT id, connection_id FROM passed

-- name: enable_under
UPDATE scope SET enabled = true, disabled_with = NULL, watched_since = NULL
WHERE connection_id = $1 AND disabled_with = $2
RETURNING id

-- name: set_left_out
UPDATE scope SET left_out = $2, enabled = NOT $2, watched_since = NULL
WHERE id = ANY($1::uuid[]) AND CASE WHEN $2 THEN enabled AND NOT named ELSE left_out END
RETURNING id

-- name: request_sweep
UPDATE scope SET sweep_due_at = least(sweep_due_at, now()), requests = requests + 1,
    audit_requests = audit_requests + $2::boolean::int, bulk_due_at = least(bulk_due_at, now())
WHERE id = ANY($1::uuid[])

-- name: request_backfill
UPDATE scope SET bulk_due_at = least(bulk_due_at, now()),
    finished_wanted_since = least(finished_wanted_since, $2),
    backlog_wanted = backlog_wanted OR ($3 AND coalesce(backlog_since > 'epoch', true))
WHERE id = ANY($1::uuid[])

-- name: add_misses
UPDATE scope SET misses = misses + $2 WHERE id = $1 RETURNING misses

-- name: left_out_with_purge_due
SELECT id FROM scope
WHERE connection_id = $1 AND left_out AND misses >= 2 AND starts_with(repo, left($2, -1))
  AND (SELECT min(purge_due_at) FROM item WHERE scope_id = scope.id) <= now()

-- name: end_grace_period
-- unlogged: no card shows when its purge is due.
UPDATE item SET purge_due_at = NULL WHERE scope_id = ANY($1::uuid[]) AND purge_due_at <= now()

-- name: twin
SELECT id FROM scope WHERE connection_id = $1 AND provider_id = $2 AND id <> $3

-- name: merge
-- Someone added a scope's new name before its rename was seen. The row with the history stays.
-- unlogged: the scope is marked dirty, and the recompute logs each card that differs.
WITH handed_over AS (UPDATE item SET scope_id = $2 WHERE scope_id = $1),
     wanted AS (
         UPDATE scope SET named = true WHERE id = $2 AND (SELECT named FROM scope WHERE id = $1)
     )
DELETE FROM scope WHERE id = $1

-- name: identify
-- Another id under the old name is a new team or repository, which starts cold.
WITH restarted AS (
    DELETE FROM walk USING scope
    WHERE scope_id = $1 AND scope.id = $1 AND scope.provider_id <> $3
), added_again AS (
    DELETE FROM removed_scope USING scope
    WHERE scope.id = $1 AND removed_scope.connection_id = scope.connection_id
      AND removed_scope.provider_id = $3
)
UPDATE scope SET
    former_repos = array_remove(CASE WHEN repo = ANY(former_repos) THEN former_repos
                                     ELSE former_repos || repo END, $2),
    watermark = CASE WHEN provider_id <> $3 THEN NULL ELSE watermark END,
    watched_since = CASE WHEN provider_id <> $3 OR misses >= 2 THEN NULL ELSE watched_since END,
    finished_since = CASE WHEN provider_id <> $3 THEN NULL ELSE finished_since END,
    backlog_since = CASE WHEN provider_id <> $3 THEN NULL ELSE backlog_since END,
    audit_requests = audit_requests + (provider_id IS NOT NULL)::int,
    repo = $2, provider_id = $3, workspaces = $4, misses = 0
WHERE id = $1
RETURNING *

-- name: attach_unscoped_items
-- unlogged: the scope is marked dirty, and the recompute logs each card that differs.
UPDATE item SET scope_id = $2
WHERE scope_id IS NULL AND connection_id = $1 AND scope_provider_id = $3
RETURNING id

-- name: key_holders
SELECT other.id, other.provider_id, other.scope_provider_id, other.repo, other.sigil, other.number
FROM item JOIN item other
  ON other.key = $2 || item.sigil || item.number AND other.holds_key
 AND (other.host, other.provider) = (item.host, item.provider) AND other.id <> item.id
WHERE item.scope_id = $1

-- name: rename_items
WITH remembered AS (
    INSERT INTO former_key (key, item_id) SELECT key, id FROM item WHERE scope_id = $1
    ON CONFLICT (key, item_id) DO UPDATE SET left_at = now()
)
UPDATE item SET repo = $2, key = $2 || sigil || number, digest = ''
WHERE scope_id = $1
RETURNING id AS item_id, key

-- name: rename_in_rules
WITH themes AS (UPDATE theme_rule SET repo = $3 WHERE lower(repo) = lower($2))
UPDATE status_rule SET repo = $3 WHERE lower(repo) = lower($2) AND coalesce(provider, $1) = $1
