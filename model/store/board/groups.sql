-- name: kept_sets
SELECT members, sum(count::int) AS cards
FROM facet_count, jsonb_each(cards) AS by_state (state, count)
WHERE facet = '{facet}' AND kind = coalesce({kind}, kind) AND state = ANY({states}::text[])
GROUP BY members

-- name: counted_sets
SELECT {members} AS members, count(*) AS cards FROM card WHERE {where} GROUP BY {columns}

-- name: kept_scopes
SELECT provider, repo, sum(cards) AS cards FROM card_count card WHERE {where} AND cards > 0
GROUP BY 1, 2

-- name: counted_scopes
SELECT provider, repo, count(*) AS cards FROM card WHERE {where} GROUP BY 1, 2

-- name: SCOPE
SELECT min(scope.repo) AS value, min(scope.repo) AS title, found.provider, max(cards) AS count,
       ARRAY[found.repo] AS terms
FROM ({sets}) found
JOIN scope ON lower(scope.repo) = found.repo
GROUP BY found.provider, found.repo

-- name: AGENT
SELECT value, coalesce(title, value, 'No agent') AS title, NULL AS provider, count,
       ARRAY[value] AS terms
FROM (
    SELECT value, sum(cards) AS count
    FROM ({sets}) sets LEFT JOIN unnest(members) AS value ON true GROUP BY value
) found
LEFT JOIN (SELECT lower(agent) AS value, min(agent) AS title FROM job GROUP BY 1) spelt
    USING (value)

-- name: LABEL
SELECT label AS value, coalesce(label, 'No label') AS title, NULL AS provider,
       sum(cards) AS count, ARRAY[label] AS terms
FROM ({sets}) sets LEFT JOIN unnest(members) AS label ON true GROUP BY label

-- name: value_of_person
-- A filter by an ambiguous name would also find another group's cards, so an identity stands in.
CASE WHEN lower(btrim(name)) = ANY({ambiguous}::text[])
     THEN coalesce({identities}::jsonb ->> identity, identity) ELSE lower(btrim(name)) END

-- name: ASSIGNEE
-- Grouping by name makes one person's accounts at several providers one group. An aliased account
-- goes by its person's name. One item stands for all that have the same set of assignees.
SELECT value, coalesce(min(name), 'Unassigned') AS title, NULL AS provider,
       sum(cards)::int AS count,
       ARRAY[value, lower(btrim(min(name)))]
           || array_agg(DISTINCT identity) || array_agg(DISTINCT email) AS terms
FROM ({sets}) sets
CROSS JOIN LATERAL (
    SELECT {value} AS value, min(name) AS name, min(identity) AS identity,
           min(lower(person ->> 'email')) AS email
    FROM item LEFT JOIN jsonb_array_elements(item.assignees) AS person ON true,
         lower(person ->> 'identity') AS identity,
         coalesce({names}::jsonb ->> identity, person ->> 'name') AS name
    WHERE id = (
        SELECT item_id FROM card WHERE assignees_digest = hash_array_extended(sets.members, 0)
        ORDER BY state LIMIT 1
    )
    GROUP BY 1
) names
GROUP BY value

-- name: of_pulls
-- This groups by author or by reviewer, and names people as ASSIGNEE does.
WITH known AS MATERIALIZED (
    SELECT identity, {value} AS value, name, lower(account ->> 'email') AS email
    FROM ({accounts}) accounts, lower(account ->> 'identity') AS identity,
         coalesce({names}::jsonb ->> identity, account ->> 'name') AS name
), sets AS ({sets})
SELECT value, min(name) AS title, NULL AS provider, sum(cards)::int AS count,
       ARRAY[value, lower(btrim(min(name)))]
           || array_agg(DISTINCT identity) || array_agg(DISTINCT email) AS terms
FROM (
    SELECT value, min(name) AS name, min(identity) AS identity, min(email) AS email, cards
    FROM sets, unnest(members) AS member JOIN known ON known.identity = member
    GROUP BY members, cards, value
) people
GROUP BY value
UNION ALL
SELECT NULL, 'No {noun}', NULL, cards, NULL FROM sets WHERE cardinality(members) = 0

-- name: by_name
-- A card has the name in lower case, so one of the items says how it is spelled. A cycle's
-- members are its name and, while it is the current one, that phase. With `=` in place of `>=`,
-- the planner would look for that item by a scan.
SELECT value, coalesce(
           (SELECT btrim({spelled}) FROM item
            WHERE id = (SELECT item_id FROM card WHERE {column} >= value ORDER BY {column} LIMIT 1)),
           'No {noun}'
       ) AS title,
       NULL AS provider, count, ARRAY[value, phase] AS terms
FROM (
    SELECT coalesce((array_remove(members, '{phase}'))[1], members[1]) AS value,
           sum(cards) AS count, min('{phase}') FILTER (WHERE '{phase}' = ANY(members)) AS phase
    FROM ({sets}) sets GROUP BY 1
) found

-- name: PARENT
SELECT parent::text AS value, coalesce(item.key || ' ' || item.title, 'No parent') AS title,
       item.provider, count, ARRAY[parent::text] AS terms
FROM (SELECT members[1]::uuid AS parent, cards AS count FROM ({sets}) sets) found
LEFT JOIN item ON item.id = parent

-- name: TEAM
SELECT team.id::text AS value, coalesce(team.name, 'No team') AS title, NULL AS provider,
       sum(cards) AS count, ARRAY[team.id::text] AS terms
FROM ({sets}) sets LEFT JOIN team ON team.id = members[1]::uuid GROUP BY team.id

-- name: largest
-- `terms` are the values by which a filter names a group. Without values, any group will do.
SELECT value, title, provider, count::int FROM ({groups}) groups
WHERE strpos(lower(title), lower({search})) > 0
  AND (cardinality({values}::text[]) = 0 OR terms && {values})
ORDER BY count DESC, title LIMIT {first}
