-- name: is_counted
-- Few items are left out, so those are the ones to look for.
NOT EXISTS (SELECT FROM item_figures WHERE item_id = card.item_id AND NOT is_counted)

-- name: has_source
card.item_id IN (SELECT item_id FROM attribution WHERE source = {})

-- name: coverage
SELECT card.provider, card.repo, card.kind, source, count(*) AS items
FROM card JOIN attribution ON attribution.item_id = card.item_id
WHERE {where} GROUP BY 1, 2, 3, 4

-- name: is_active
figures.is_counted AND figures.team IS NOT NULL
AND figures.created_at < {1} AND figures.updated_at >= {0}

-- name: exchange_groups
WITH linked AS (
    SELECT link.source_id AS item_id, array_agg(other.team) AS teams
    FROM link
    JOIN item_figures own ON own.item_id = link.source_id
    JOIN item_figures other ON other.item_id = link.target_id
    WHERE other.is_counted AND other.team <> own.team
    GROUP BY 1
)
SELECT team, repository, project, linked.teams, count(*)
FROM item_figures figures LEFT JOIN linked USING (item_id)
WHERE {is_active} AND team IN (SELECT id FROM team)
GROUP BY 1, 2, 3, 4

-- name: places
SELECT array_agg(DISTINCT repository), array_agg(DISTINCT project)
FROM (
    SELECT DISTINCT repository, project FROM item_figures figures WHERE {is_active} AND team = $3
) places

-- name: meets
(figures.repository = ANY({0}::text[]) OR figures.project = ANY({1}::text[]) OR figures.item_id IN (
    SELECT source_id FROM link JOIN item_figures other ON other.item_id = link.target_id
    WHERE other.is_counted AND other.team = {2}
))

-- name: teams
SELECT id FROM team ORDER BY lower(name), id
