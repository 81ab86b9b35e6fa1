-- name: bodies
-- The length in bytes is known without reading a body.
SELECT id, CASE WHEN sum(least(octet_length(body), $2::int)) OVER () <= $3::int
                THEN CASE WHEN $2 IS NULL THEN body ELSE substr(body, 1, $2) END END AS body
FROM item WHERE id = ANY($1::uuid[])

-- name: trackers
SELECT id AS owner, lower(provider) AS kind, key AS id, url, status ->> 'name' AS status,
       status ->> 'id' AS state_id, status ->> 'type' AS state_type
FROM item WHERE id = ANY($1::uuid[]) AND status IS NOT NULL

-- name: moves
SELECT item_id AS owner, at, from_state, to_state, cause
FROM unnest($1::uuid[]) AS id, LATERAL (
    SELECT * FROM move WHERE item_id = id ORDER BY revision DESC LIMIT 250
) move
ORDER BY revision DESC

-- name: pulls_of
SELECT issue_id AS owner, {columns}
FROM shown_pull JOIN item ON item.id = pull_id JOIN card ON card.item_id = item.id
WHERE issue_id = ANY($1::uuid[])
ORDER BY item.created_at, item.repo, item.number

-- name: issues_of
SELECT pull_id AS owner, {columns}
FROM shown_pull JOIN item ON item.id = issue_id JOIN card ON card.item_id = item.id
WHERE pull_id = ANY($1::uuid[])
ORDER BY item.created_at, item.repo, item.number

-- name: links
-- This gives the best-ranked link to each other item. A bare key counts only under a scope's
-- prefix, and a URL only in a workspace that is mirrored, if any is.
SELECT DISTINCT ON (owner, target_ref, target_id) *
FROM (
    SELECT link.{near} AS owner, link.{far} AS target_id, relation, origin, rank,
           coalesce(other.key, other_key) AS target_ref,
           origin <> 'EXPLICIT' AND relation IN ('CLOSES', 'RELATES') AND EXISTS (
               SELECT FROM link chosen
               WHERE chosen.source_id = link.source_id AND chosen.target_id IS NOT NULL
                 AND chosen.origin = 'EXPLICIT'
           ) AND (SELECT kind FROM item WHERE id = link.target_id) IS NOT DISTINCT FROM 'ISSUE'
               AS replaced
    FROM link LEFT JOIN item other ON other.id = link.{far}
    WHERE link.{near} = ANY($1::uuid[]) AND (
        other_id IS NOT NULL OR other_host <> '' OR origin = 'EXPLICIT'
        OR EXISTS (SELECT FROM scope WHERE other_repo = repo OR other_repo = ANY(former_repos))
    ) AND (other_id IS NOT NULL OR origin = 'EXPLICIT' OR (
        NOT any_is_a_scope(longer_prefixes) AND (other_workspace = '' OR (
            SELECT coalesce(bool_or(other_workspace = ANY(workspaces)), true) FROM scope
            WHERE cardinality(workspaces) > 0
        ))
    ))
) found
ORDER BY owner, target_ref, target_id, rank

-- name: scope_names
SELECT unnest(former_repos || repo) FROM scope

-- name: children
SELECT card.parent AS owner, {columns}
FROM card JOIN item ON item.id = card.item_id
WHERE card.parent = ANY($1::uuid[]) AND item.presence IN ('PRESENT', 'ARCHIVED')
ORDER BY item.created_at, item.repo, item.number

-- name: progress
SELECT card.parent AS owner, count(*) FILTER (WHERE stage = 'COMPLETED') AS done, count(*) AS total
FROM card JOIN item ON item.id = card.item_id
WHERE card.parent = ANY($1::uuid[]) AND item.presence IN ('PRESENT', 'ARCHIVED')
  AND stage <> 'CANCELLED'
GROUP BY card.parent

-- name: blockers
-- Either end may state the link. A blocker that has left every enabled scope may since have closed.
SELECT owner, {columns}
FROM (
    SELECT source_id AS owner, target_id AS blocker_id FROM link
    WHERE source_id = ANY($1::uuid[]) AND relation = 'BLOCKED_BY'
    UNION
    SELECT target_id, source_id FROM link WHERE target_id = ANY($1) AND relation = 'BLOCKS'
) linked
JOIN item ON item.id = blocker_id JOIN card ON card.item_id = item.id
WHERE item.id <> owner AND item.kind = 'ISSUE' AND stage NOT IN ('COMPLETED', 'CANCELLED')
  AND coalesce(archive_reason, 'BY_PERSON') = 'BY_PERSON'
ORDER BY item.created_at, item.repo, item.number
