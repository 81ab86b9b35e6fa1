-- name: is_counted
-- The figures count what is on the board, and archived work that was completed.
(card.state <> 'ARCHIVED' OR EXISTS (
    SELECT FROM item done
    WHERE done.id = card.item_id AND done.stage = 'COMPLETED'
      AND done.presence NOT IN ('TRASHED', 'DELETED', 'MOVED')
))

-- name: has_source
card.item_id IN (SELECT item_id FROM attribution WHERE source = {})

-- name: coverage
SELECT card.provider, card.repo, card.kind, source, count(*) AS items
FROM card JOIN attribution ON attribution.item_id = card.item_id
WHERE {where} GROUP BY 1, 2, 3, 4

-- name: exchanged
-- This lists each item that is active in the period, once for each other team that it meets. A team
-- is in a repository or project, and can be linked to, only through its own active items.
WITH work AS MATERIALIZED (
    SELECT item.id, card.team, item.created_at < {1} AND item.updated_at >= {0} AS active,
           array_remove(ARRAY[
               CASE WHEN item.sigil <> '-' THEN item.provider || item.host || '/' || item.repo END,
               item.provider || item.host || '#' || (item.project ->> 'id')
           ], NULL) AS places
    FROM card JOIN item ON item.id = card.item_id
    WHERE card.team IS NOT NULL AND {is_counted}
), presence AS MATERIALIZED (
    SELECT DISTINCT place, team FROM work, unnest(places) AS place WHERE active
)
SELECT work.id, work.team AS from_id, presence.team AS to_id
FROM work, unnest(places) AS own (place) JOIN presence USING (place)
WHERE active AND presence.team <> work.team
UNION
SELECT work.id, work.team, other.team
FROM work JOIN link ON link.source_id = work.id, LATERAL (
    SELECT team FROM card WHERE item_id = link.target_id AND {is_counted} LIMIT 1
) other
WHERE active AND other.team <> work.team AND other.team IN (SELECT team FROM work WHERE active)

-- name: exchange
SELECT from_id, to_id, count(*) AS items FROM ({exchanged}) exchanged
WHERE from_id IN (SELECT id FROM team) AND to_id IN (SELECT id FROM team)
GROUP BY 1, 2 ORDER BY items DESC, 1, 2

-- name: is_exchanged
card.item_id = ANY(ARRAY(SELECT id FROM ({exchanged}) exchanged
    WHERE from_id = {2} AND to_id = {3}))

-- name: is_completed
item.kind = 'ISSUE' AND item.stage = 'COMPLETED'
AND item.presence NOT IN ('TRASHED', 'DELETED', 'MOVED')
AND coalesce(item.closed_at, item.updated_at) >= {0}
AND coalesce(item.closed_at, item.updated_at) < {1}

-- name: flow
-- Without a start time, the first pull request that was opened before the end stands in.
WITH cycle AS (
    SELECT card.team, greatest(0, extract(epoch FROM ended - coalesce(
        item.started_at,
        (SELECT min(pull.created_at) FROM shown_pull JOIN item pull ON pull.id = pull_id
         WHERE issue_id = item.id AND pull.created_at <= ended),
        item.created_at
    )))::float / 3600 AS hours
    FROM item JOIN card ON card.item_id = item.id,
         LATERAL (SELECT coalesce(item.closed_at, item.updated_at) AS ended) AS times
    WHERE {completed}
), figures AS (
    SELECT team, count(*) AS issues,
           percentile_cont(ARRAY[0.5, 0.85]) WITHIN GROUP (ORDER BY hours) AS hours
    FROM cycle GROUP BY team
)
SELECT id AS team_id, coalesce(issues, 0) AS throughput, hours[1] AS cycle_time_p50_hours,
       hours[2] AS cycle_time_p85_hours
FROM team LEFT JOIN figures ON figures.team = team.id
ORDER BY throughput DESC, lower(name), id
