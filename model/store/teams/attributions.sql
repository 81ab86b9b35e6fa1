-- name: subjects
-- The limits keep each look-up on its index while the tables have no statistics.
SELECT id, provider, host, repo, sigil <> '-' AS in_repository, kind = 'PULL_REQUEST' AS is_pull,
       native_team_id, project, assignees,
       CASE WHEN stage IN ('COMPLETED', 'CANCELLED')
            THEN coalesce(closed_at, updated_at) END AS closed_at,
       (SELECT candidates FROM attribution WHERE item_id = item.id),
       (SELECT true FROM link WHERE source_id = item.id AND target_id IS NOT NULL LIMIT 1)
           AS has_links
FROM unnest($1::uuid[]) AS wanted, LATERAL (SELECT * FROM item WHERE id = wanted LIMIT 1) item

-- name: linked
-- As on the cards, an explicit link that has found its target replaces the others. The limits
-- keep each look-up on its index while the tables have no statistics.
SELECT DISTINCT link.source_id, link.relation, target.*, lent.*
FROM unnest($1::uuid[]) AS wanted
CROSS JOIN LATERAL (SELECT * FROM counted_link WHERE source_id = wanted OFFSET 0) link
CROSS JOIN LATERAL (
    SELECT id, provider, key FROM item
    WHERE id = link.target_id AND presence NOT IN ('TRASHED', 'DELETED', 'MOVED') LIMIT 1
) target
LEFT JOIN LATERAL (
    SELECT source, team_id FROM attribution WHERE item_id = link.target_id LIMIT 1
) lent ON true
WHERE link.origin = 'EXPLICIT' OR (
    SELECT true FROM link chosen
    WHERE chosen.source_id = link.source_id AND chosen.target_id IS NOT NULL
      AND chosen.origin = 'EXPLICIT' LIMIT 1
) IS NULL

-- name: linking_to
SELECT source_id FROM unnest($1::uuid[]) AS wanted, LATERAL (
    SELECT source_id FROM link WHERE target_id = wanted AND source_id IS NOT NULL OFFSET 0
) link

-- name: put
INSERT INTO attribution (item_id, team_id, source, candidates)
SELECT id, (candidates -> 0 ->> 'team_id')::uuid, candidates -> 0 ->> 'source', candidates
FROM ROWS FROM (unnest($1::uuid[]), jsonb_array_elements($2)) AS given (id, candidates)
ON CONFLICT (item_id) DO UPDATE SET
    team_id = excluded.team_id, source = excluded.source, candidates = excluded.candidates,
    computed_at = now()
