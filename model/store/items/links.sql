-- name: stated_by
SELECT * FROM link WHERE owner_id = ANY($1::uuid[]) AND origin <> 'EXPLICIT'

-- name: add
INSERT INTO link (
    owner_id, other_key, other_host, other_workspace, other_repo, other_sigil, other_number, origin,
    relation, inbound, longer_prefixes, rank, other_id
)
SELECT owner_id, other_key, other_host, other_workspace, other_repo, other_sigil, other_number,
       origin, relation, inbound, longer_prefixes, rank,
       CASE WHEN cardinality(called) = 1 AND NOT any_is_a_scope(longer_prefixes) THEN called[1] END
FROM jsonb_populate_recordset(NULL::link, $1),
     items_called(other_key, other_host, other_workspace) AS called
ON CONFLICT DO NOTHING
RETURNING owner_id AS item_id, other_id AS other_item_id

-- name: remove
DELETE FROM link USING jsonb_populate_recordset(NULL::link, $1) AS given
WHERE (link.owner_id, link.other_key, link.other_host, link.origin, link.relation, link.inbound)
    = (given.owner_id, given.other_key, given.other_host, given.origin,
       given.relation, given.inbound)
  AND link.other_workspace = given.other_workspace
RETURNING link.owner_id AS item_id, link.other_id AS other_item_id

-- name: remove_explicit
DELETE FROM link
WHERE owner_id = $1 AND origin = 'EXPLICIT' AND (other_key = $2 OR other_id = ANY($3::uuid[]))
RETURNING owner_id AS item_id, other_id AS other_item_id

-- name: remove_explicit_to
DELETE FROM link WHERE target_id = ANY($1::uuid[]) AND origin = 'EXPLICIT'
RETURNING owner_id AS item_id

-- name: origin_shown
SELECT origin FROM shown_pull WHERE pull_id = $1 AND issue_id = ANY($2::uuid[])

-- name: rebind
-- The offset keeps the look-up on its index: few of a batch's keys are named by a link.
WITH judged AS MATERIALIZED (
    SELECT place, was, CASE WHEN cardinality(called) = 1 AND NOT any_is_a_scope(longer_prefixes)
                            THEN called[1] END AS is_now
    FROM unnest($1::text[]) AS wanted,
         LATERAL (
             SELECT ctid AS place, other_id AS was, * FROM link WHERE other_key = wanted OFFSET 0
         ) link,
         items_called(other_key, other_host, other_workspace) AS called
)
UPDATE link SET other_id = is_now FROM judged
WHERE link.ctid = place AND link.ctid = ANY(ARRAY(SELECT place FROM judged))
  AND was IS DISTINCT FROM is_now
RETURNING link.owner_id AS item_id, was AS former_item_id, is_now AS other_item_id

-- name: depending_on
SELECT DISTINCT other_key FROM link
WHERE longer_prefixes && $1::text[] OR other_workspace = ANY($2::text[])

-- name: fetch_waiting
-- A scope whose cold start is under way is left to it, and a remembered miss is not tried again.
-- Each tracker with that prefix is asked, since a key that two of them have is ambiguous.
-- Left to itself, the planner would look up every link's key before it looked at the scope.
WITH named AS MATERIALIZED (
    SELECT DISTINCT scope.connection_id, scope.provider_id AS scope_provider_id, scope.repo,
           link.other_key, link.longer_prefixes, connection.host,
           link.other_sigil AS sigil, link.other_number AS number,
           scope.repo || link.other_sigil || link.other_number AS key
    FROM link
    JOIN scope ON link.other_repo = scope.repo OR link.other_repo = ANY(scope.former_repos)
    JOIN connection ON connection.id = scope.connection_id
    WHERE {which}
      AND scope.enabled AND scope.watermark IS NOT NULL
      AND link.other_host IN ('', connection.host)
      AND (link.other_workspace = '' OR link.other_workspace = ANY(scope.workspaces))
      AND (link.other_id IS NULL OR link.other_host = '')
), wanted AS (
    SELECT DISTINCT connection_id, scope_provider_id, repo, sigil, number, key FROM named
    WHERE NOT any_is_a_scope(longer_prefixes) AND items_called(other_key, host, '') = '{{}}'
), queued AS (
    INSERT INTO pending_read (
        connection_id, token, key, repo, sigil, number, scope_provider_id, feed, on_demand
    )
    SELECT connection_id, key, key, repo, sigil, number, scope_provider_id, 'SWEEP', true
    FROM wanted
    WHERE NOT EXISTS (
        SELECT FROM tombstone WHERE token = key AND connection_id = wanted.connection_id
    )
    ORDER BY key
    ON CONFLICT DO NOTHING
    RETURNING connection_id
)
SELECT DISTINCT connection_id FROM queued
