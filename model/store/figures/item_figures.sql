-- name: pulls
-- These are the links of the view `shown_pull`, and also those from a scope that is disabled or
-- missing: its pull requests leave the cards, but are still the work that was done.
(
    SELECT link.target_id AS issue_id, link.source_id AS pull_id, link.relation
    FROM counted_link link
    WHERE link.relation IN ('CLOSES', 'RELATES')
      AND (SELECT kind = 'PULL_REQUEST' AND presence NOT IN ('TRASHED', 'DELETED', 'MOVED')
           FROM item WHERE id = link.source_id)
      AND (SELECT kind FROM item WHERE id = link.target_id) = 'ISSUE'
      AND (link.origin = 'EXPLICIT' OR NOT EXISTS (
          SELECT FROM link chosen
          WHERE chosen.source_id = link.source_id AND chosen.target_id IS NOT NULL
            AND chosen.origin = 'EXPLICIT'
      ))
)

-- name: closes
-- Laneway's own pull request for an agent's ticket uses no closing word, but is that ticket's work.
(linked.relation = 'CLOSES' OR (
    SELECT true FROM agent_pull
    WHERE agent_pull.item_id = linked.issue_id AND (scope_provider_id, branch) = (
        SELECT scope_provider_id, pull ->> 'head_ref' FROM item WHERE id = linked.pull_id
    ) LIMIT 1
))

-- name: facts
-- The limits keep each look-up on its index while the tables have no statistics.
SELECT item.id, item.kind, item.key, item.title, item.labels, item.type, item.repo, item.stage,
       item.project ->> 'name' AS project_name,
       item.presence IN ('TRASHED', 'DELETED', 'MOVED') AS is_gone,
       card.archived_at, card.team, card.parent,
       item.stage = 'COMPLETED' AND item.kind = 'ISSUE' AND (
           SELECT true FROM card child
           WHERE child.parent = item.id
             AND (SELECT presence IN ('PRESENT', 'ARCHIVED') FROM item WHERE id = child.item_id)
           LIMIT 1
       ) IS NOT NULL AS has_children,
       item.created_at, item.updated_at, item.started_at, item.closed_at,
       CASE WHEN item.sigil <> '-' THEN item.provider || item.host || '/' || item.repo END
           AS repository,
       item.provider || item.host || '#' || (item.project ->> 'id') AS project,
       card.resolved_state AS lane,
       CASE WHEN item.status IS NULL THEN history.first_worked_at END AS first_worked_at,
       history.kinds AS event_kinds, history.times AS event_times,
       pulls.closing AS closing_pulls, pulls.first_opened_at AS first_pull_opened_at,
       CASE WHEN item.kind = 'PULL_REQUEST' THEN ARRAY(
           SELECT issue_id FROM {pulls} linked WHERE pull_id = item.id AND {closes}
       ) END AS closed_issues,
       CASE WHEN item.kind = 'PULL_REQUEST' THEN ARRAY(
           SELECT target_id FROM link WHERE source_id = item.id AND target_id IS NOT NULL
       ) END AS linked,
       item.pull, item.agent ->> 'agent' AS agent,
       CASE WHEN item.kind = 'PULL_REQUEST' AND item.title ILIKE '%revert%'
            THEN left(item.body, 1000) ELSE '' END AS body,
       {stored}
FROM unnest($1::uuid[]) AS wanted
CROSS JOIN LATERAL (SELECT * FROM item WHERE id = wanted LIMIT 1) item
CROSS JOIN LATERAL (SELECT * FROM card WHERE item_id = item.id LIMIT 1) card
LEFT JOIN LATERAL (SELECT * FROM item_figures WHERE item_id = item.id LIMIT 1) stored ON true
CROSS JOIN LATERAL (
    SELECT array_agg(pull_id) FILTER (WHERE {closes}) AS closing,
           min((SELECT created_at FROM item pull WHERE pull.id = pull_id)) AS first_opened_at
    FROM {pulls} linked WHERE issue_id = item.id AND item.kind = 'ISSUE'
) pulls
CROSS JOIN LATERAL (
    -- A local move says nothing of the work, and nor does a lane in which it was merely found.
    SELECT min(at) FILTER (
               WHERE to_lane IN ('IN_PROGRESS', 'IN_REVIEW')
                 AND (time_source = 'PROVIDER' OR time_source = 'NOTICED' AND news)
           ) AS first_worked_at,
           array_agg(kind) FILTER (WHERE kind IN ('CLOSED', 'REOPENED', 'MARKED_READY')) AS kinds,
           array_agg(at) FILTER (WHERE kind IN ('CLOSED', 'REOPENED', 'MARKED_READY')) AS times
    FROM event WHERE item_id = item.id
) history

-- name: children
SELECT item_id FROM card WHERE parent = ANY($1::uuid[])

-- name: of_items
SELECT own.item_id, head.theme, own.theme_source, own.theme_match, own.started_at, own.start_source,
       own.completed_at, own.review_asked_at, own.first_reviewed_at,
       own.repos, own.changed_lines, own.active_hours,
       (SELECT key FROM item WHERE id = CASE own.theme_source
            WHEN 'ISSUE' THEN own.unit_id WHEN 'PARENT' THEN own.parent END) AS other_key
FROM item_figures own,
     LATERAL (SELECT theme FROM item_figures WHERE item_id = own.unit_id LIMIT 1) head
WHERE own.item_id = ANY($1::uuid[])

-- name: is_whole
SELECT (SELECT count(*) FROM item_figures) >= (SELECT coalesce(sum(cards), 0) FROM card_count)
