-- name: columns
-- An item as the API shows it: a column has the name of its field.
item.id, item.kind, item.key, item.provider, item.host, item.repo, item.number, item.title,
item.url, item.labels, item.forge_account, item.agent, item.assignees, item.priority,
item.created_at, item.updated_at, item.closed_at, card.archive_reason, card.state AS shown_in,
card.archived_at, card.team AS team_id,
coalesce(item.pull ->> 'state', card.state) AS state,
CASE WHEN item.stage IN ('COMPLETED', 'CANCELLED') THEN 'CLOSED' ELSE 'OPEN' END AS forge_state,
card.archived_by_person OR card.lane <> card.resolved_state AS moved_locally,
concat_ws(' ', card.weight, to_char(card.sort_at, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), item.id)
    AS sort_key

-- name: pull_columns
nullif(card.lane, 'CLOSED') AS lane, (item.pull -> 'draft')::boolean AS draft,
item.pull ->> 'head_ref' AS head_ref, item.pull ->> 'base_ref' AS base_ref,
item.pull ->> 'checks' AS checks, item.pull ->> 'review' AS review,
(item.pull -> 'review_requested')::boolean AS review_requested,
(item.pull ->> 'unresolved_threads')::int AS unresolved_threads,
(item.pull ->> 'additions')::int AS additions, (item.pull ->> 'deletions')::int AS deletions,
(item.pull ->> 'changed_files')::int AS changed_files, item.pull ->> 'merge_blocker' AS merge_blocker

-- name: by_id
SELECT {columns} FROM item JOIN card ON card.item_id = item.id WHERE item.id = ANY($1::uuid[])

-- name: among
SELECT item_id FROM card WHERE {where}

-- name: page
SELECT {columns}
FROM (
    SELECT * FROM (SELECT * FROM card WHERE {where} {fence}) card ORDER BY {order} LIMIT {limit}
) card
JOIN item ON item.id = card.item_id
ORDER BY {order}

-- name: kept_counts
SELECT state, sum(cards)::int FROM card_count card WHERE {where} GROUP BY state

-- name: live_counts
SELECT state, count(*) FROM card WHERE {where} GROUP BY state
