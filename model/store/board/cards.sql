-- name: shows_as_parent
-- An item that has left the enabled scopes is no longer read, so it shows on no card in another.
(parent.presence IN ('PRESENT', 'ARCHIVED') AND (
    parent.scope_id IS NOT DISTINCT FROM item.scope_id
    OR (SELECT count(*) FROM scope WHERE id IN (parent.scope_id, item.scope_id) AND enabled) = 2
))

-- name: facts
-- The limits keep each look-up on its index while the tables have no statistics.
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
       {more_columns} card.*
FROM unnest($1::uuid[]) AS wanted
CROSS JOIN LATERAL (SELECT * FROM item WHERE id = wanted LIMIT 1) item
LEFT JOIN scope ON scope.id = item.scope_id
LEFT JOIN LATERAL (SELECT * FROM card WHERE item_id = item.id LIMIT 1) card ON true
{more_joins}

-- name: dependents
-- The limit and the offsets keep each look-up on its index while the tables have no statistics.
SELECT dependent.id
FROM unnest($1::uuid[]) AS wanted,
LATERAL (SELECT * FROM item WHERE id = wanted LIMIT 1) parent,
LATERAL (
    SELECT target_id FROM link
    WHERE parent.kind = 'PULL_REQUEST' AND source_id = parent.id AND target_id IS NOT NULL
      AND relation IN ('CLOSES', 'RELATES')
    UNION ALL
    SELECT id FROM (SELECT * FROM item WHERE parent_provider_id = parent.provider_id OFFSET 0) item
    WHERE (host, provider) = (parent.host, parent.provider)
      AND {shows_as_parent} <> (SELECT card.parent IS NOT NULL FROM card WHERE item_id = item.id)
    OFFSET 0
) AS dependent (id)

-- name: due
(SELECT item_id FROM card WHERE ages_from < now() - $1::interval ORDER BY ages_from LIMIT $2)
UNION
(SELECT item_id FROM card WHERE cycle_turns_at <= now() ORDER BY cycle_turns_at LIMIT $2)

-- name: log
-- This writes one entry per card and revision, a move for each change of state, and the counts. The
-- cards that are linked with these, and their parents and children, are logged as they stand, with
-- the columns $5. The limit and the offset keep the look-ups on their indexes, without statistics.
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
        SELECT id FROM given, LATERAL (
            SELECT target_id FROM link WHERE source_id = given.item_id
            UNION ALL SELECT source_id FROM link WHERE target_id = given.item_id
            UNION ALL SELECT item_id FROM card WHERE parent = given.item_id
            UNION ALL SELECT (before ->> 'parent')::uuid
            UNION ALL SELECT (after ->> 'parent')::uuid
            OFFSET 0
        ) AS related (id)
        EXCEPT SELECT item_id FROM given
    ) AS other (id),
    LATERAL (SELECT * FROM card WHERE item_id = id LIMIT 1) card,
    LATERAL (
        SELECT jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(card))
        WHERE key = ANY($5::text[])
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
