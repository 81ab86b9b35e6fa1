-- name: derived
-- These are the API's fields that no column of `item` holds as it is.
item.id, item.connection_id, item.kind, item.provider, item.host, item.repo, item.number, card.archive_reason,
card.state AS shown_in, card.archived_at, card.team AS team_id,
item.erased, card.parent AS parent_id, card.in_lane_since, card.cycle_phase IS NOT NULL AS in_current_cycle,
coalesce(item.pull ->> 'state', card.state) AS state,
CASE WHEN item.stage IN ('COMPLETED', 'CANCELLED') THEN 'CLOSED' ELSE 'OPEN' END AS forge_state,
card.archived_by_person OR card.lane <> card.resolved_state AS moved_locally,
concat_ws(' ', card.weight, to_char(card.sort_at, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), item.id)
    AS sort_key

-- name: derived_of_pull
nullif(card.lane, 'CLOSED') AS lane
