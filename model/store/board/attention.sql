-- name: items
SELECT item.id, card.state, item.updated_at, item.kind = 'PULL_REQUEST' AS is_pull_request,
       card.assignees && $2 AS is_assignee, card.authors && $2 AS is_author,
       card.reviewers && $2 AS is_reviewer,
       coalesce((pull ->> 'draft')::boolean, false) AS draft,
       (pull ->> 'review_requested_at')::timestamptz AS review_requested_at, waits,
       in_lane_since, due_date, $3::text = ANY(card.labels) AS is_labelled,
       (SELECT finished_at FROM job WHERE job.item_id = item.id
        ORDER BY serial DESC LIMIT 1) AS agent_stopped_at,
       job_agent IS NOT NULL AS has_had_job
FROM card JOIN item ON item.id = card.item_id
WHERE item.id = ANY($1::uuid[]) AND card.state = ANY($4::text[])
  AND stage NOT IN ('COMPLETED', 'CANCELLED')

-- name: handed_over
SELECT item_id FROM watch WHERE handed_over_by && $1::text[]
