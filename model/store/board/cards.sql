-- name: shows_as_parent
-- An item that has left the enabled scopes is no longer read, so it shows on no card in another.
(parent.presence IN ('PRESENT', 'ARCHIVED') AND (
    parent.scope_id IS NOT DISTINCT FROM item.scope_id
    OR (SELECT count(*) FROM scope WHERE id IN (parent.scope_id, item.scope_id) AND enabled) = 2
))

-- name: facts
SELECT item.id, item.key, item.provider AS item_provider,
       item.repo AS item_repo, item.labels AS item_labels, item.assignees AS people,
       item.updated_at AS item_updated_at, item.agent ->> 'agent' AS claimed_agent,
       item.stage, item.status, item.presence, item.priority, item.pull,
       CASE WHEN item.stage IN ('COMPLETED', 'CANCELLED')
            THEN coalesce(item.closed_at, item.updated_at) END AS closed_at,
       CASE WHEN scope.id IS NULL THEN 'NO_SCOPE'
            WHEN scope.left_out THEN CASE WHEN scope.misses >= 2 THEN 'MISSING' ELSE 'ARCHIVED' END
            WHEN NOT scope.enabled THEN 'DISABLED'
            WHEN scope.misses >= 2 THEN 'MISSING'
            ELSE 'ENABLED' END AS scope_state,
       item.created_at, item.project ->> 'name' AS project_name, item.cycle AS item_cycle,
       item.type AS item_type, item.history,
       CASE WHEN item.parent_provider_id IS NOT NULL THEN (
           SELECT id FROM item parent
           WHERE (parent.provider_id, parent.host, parent.provider)
               = (item.parent_provider_id, item.host, item.provider)
             AND {shows_as_parent} AND parent.kind = 'ISSUE'
       ) END AS parent_id,
       -- Most issues have no link, and that is much quicker to find than their pull requests.
       CASE WHEN item.kind = 'ISSUE' AND (SELECT true FROM link WHERE target_id = item.id LIMIT 1)
       THEN (
           SELECT jsonb_agg(pull.pull || jsonb_build_object(
               'created_at', pull.created_at,
               'is_closing', item.stage = 'OPEN' AND relation = 'CLOSES' AND pull.stage = 'OPEN'
           ))
           FROM shown_pull JOIN item pull ON pull.id = shown_pull.pull_id
           WHERE issue_id = item.id
       ) END AS pulls,
       (SELECT team_id FROM attribution WHERE item_id = item.id) AS attributed_team,
       (SELECT lower(agent) FROM job WHERE item_id = item.id
        ORDER BY serial DESC LIMIT 1) AS latest_job_agent,
       card.*
FROM item
LEFT JOIN scope ON scope.id = item.scope_id
LEFT JOIN card ON card.item_id = item.id
WHERE item.id = ANY($1::uuid[])

-- name: dependents
SELECT link.target_id
FROM link JOIN item ON item.id = link.source_id
WHERE link.source_id = ANY($1::uuid[]) AND link.target_id IS NOT NULL
  AND link.relation IN ('CLOSES', 'RELATES') AND item.kind = 'PULL_REQUEST'
UNION ALL
-- The offset keeps the look-up of children on its index while the tables have no statistics.
SELECT item.id
FROM item parent, LATERAL (
    SELECT id, scope_id FROM item
    WHERE (parent_provider_id, host, provider) = (parent.provider_id, parent.host, parent.provider)
    OFFSET 0
) item
WHERE parent.id = ANY($1)
  AND {shows_as_parent} <> (SELECT card.parent IS NOT NULL FROM card WHERE item_id = item.id)

-- name: due
(SELECT item_id FROM card WHERE ages_from < now() - $1::interval ORDER BY ages_from LIMIT $2)
UNION
(SELECT item_id FROM card WHERE cycle_turns_at <= now() ORDER BY cycle_turns_at LIMIT $2)

-- name: log
-- This writes one entry per card and revision, a move for each change of state, and the counts. The
-- cards that are linked with these, and their parents and children, are logged as they stand, with
-- the columns $6. The limit keeps that look-up on its index while the tables have no statistics.
WITH given AS (
    SELECT item_id, kind, before, after FROM jsonb_populate_recordset(NULL::change, $3)
), counted AS (
    INSERT INTO card_count (kind, state, provider, repo, cards)
    SELECT kind, card ->> 'state', card ->> 'provider', card ->> 'repo', sum(step)
    FROM given, LATERAL (VALUES (before, -1), (after, 1)) AS side (card, step)
    WHERE card IS NOT NULL
    GROUP BY 1, 2, 3, 4 HAVING sum(step) <> 0
    ON CONFLICT (tenant_id, kind, state, provider, repo)
    DO UPDATE SET cards = card_count.cards + excluded.cards
), by_facet AS (
    INSERT INTO facet_count (facet, kind, members, cards)
    SELECT facet, kind, members, cards FROM jsonb_populate_recordset(NULL::facet_count, $4)
    ON CONFLICT (tenant_id, facet, kind, digest) DO UPDATE SET cards = (
        SELECT jsonb_strip_nulls(facet_count.cards || jsonb_object_agg(
            state, nullif(coalesce((facet_count.cards -> state)::int, 0) + step::int, 0)
        ))
        FROM jsonb_each(excluded.cards) AS steps (state, step)
    )
), linked AS (
    INSERT INTO change (revision, item_id, kind, before, after)
    SELECT $1, id, card.kind, logged, logged
    FROM (
        SELECT target_id FROM link WHERE source_id = ANY($5::uuid[])
        UNION SELECT source_id FROM link WHERE target_id = ANY($5)
        UNION SELECT item_id FROM card WHERE parent = ANY($5)
        UNION SELECT unnest(ARRAY[before ->> 'parent', after ->> 'parent'])::uuid FROM given
              WHERE before ? 'parent' OR after ? 'parent'
        EXCEPT SELECT unnest($5)
    ) AS other (id),
    LATERAL (SELECT * FROM card WHERE item_id = id LIMIT 1) card,
    LATERAL (
        SELECT jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(card))
        WHERE key = ANY($6::text[])
    ) AS stored (logged)
    ON CONFLICT DO NOTHING
), entry AS (
    INSERT INTO change (revision, item_id, kind, before, after)
    SELECT $1, item_id, kind, before, after FROM given
    ON CONFLICT (tenant_id, revision, item_id) DO UPDATE SET after = excluded.after
    RETURNING item_id, before ->> 'state' AS from_state, after ->> 'state' AS to_state
)
INSERT INTO move (item_id, revision, from_state, to_state, cause)
SELECT item_id, $1, from_state, to_state, $2 FROM entry
WHERE to_state IS NOT NULL AND to_state IS DISTINCT FROM from_state
ON CONFLICT (item_id, revision) DO UPDATE SET to_state = excluded.to_state
