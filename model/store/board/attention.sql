-- name: items
SELECT item.id, card.state, item.updated_at, item.kind = 'PULL_REQUEST' AS is_pull_request,
       card.assignees && $2 AS is_assignee, card.authors && $2 AS is_author,
       card.reviewers && $2 AS is_reviewer,
       coalesce((pull ->> 'draft')::boolean, false) AS draft,
       (pull ->> 'review_requested_at')::timestamptz AS review_requested_at, waits,
       in_lane_since, due_date, $3::text = ANY(card.labels) AS is_labelled,
       (SELECT finished_at FROM job WHERE job.item_id = item.id
        ORDER BY serial DESC LIMIT 1) AS agent_stopped_at,
       job_agent IS NOT NULL AS has_had_job, agents.handed_over IS NOT NULL AS by_agent,
       coalesce(agents.handed_over, false) AS handed_over
FROM card JOIN item ON item.id = card.item_id
CROSS JOIN LATERAL (
    SELECT bool_or(coalesce(watch.handed_over_by && $5::text[], false))
    FROM agent_pull LEFT JOIN watch USING (item_id)
    WHERE (agent_pull.scope_provider_id, agent_pull.number, agent_pull.sigil, connection_id)
        = (item.scope_provider_id, item.number, item.sigil, item.connection_id)
) AS agents (handed_over)
WHERE item.id = ANY($1::uuid[]) AND card.state = ANY($4::text[])
  AND stage NOT IN ('COMPLETED', 'CANCELLED')

-- name: handed_over
-- These are the tickets that the person gave to agents, and the pull requests that came of them.
WITH tickets AS (SELECT item_id FROM watch WHERE handed_over_by && $1::text[])
SELECT item_id FROM tickets
UNION ALL
SELECT pull_id FROM shown_pull WHERE issue_id = ANY(ARRAY(SELECT item_id FROM tickets))
