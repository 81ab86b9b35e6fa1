-- name: tickets
WITH worked AS (
    SELECT job.agent, job.item_id, min(attempt.started_at) AS taken_at,
           count(attempt.id) AS runs,
           count(*) FILTER (WHERE {is_unpriced}) AS unpriced_runs,
           sum(cost_usd) AS known_cost_usd,
           count(DISTINCT job.serial) FILTER (WHERE cause <> 'TICKET' AND attempt.id IS NOT NULL)
               AS feedback_rounds,
           bool_or(job.ending IS NOT DISTINCT FROM 'BLOCKED') AS was_blocked
    FROM job LEFT JOIN attempt ON attempt.job_id = job.id AND attempt.started_at IS NOT NULL
    GROUP BY 1, 2
), changes AS (
    -- These are the merged pull requests that Laneway opened, and those that an owner header claims.
    SELECT lower(agent_pull.agent) AS agent, agent_pull.item_id, pull.*
    FROM agent_pull
    JOIN scope ON (scope.connection_id, scope.provider_id)
                = (agent_pull.connection_id, agent_pull.scope_provider_id)
    CROSS JOIN LATERAL (
        SELECT id, scope_id, number, title, closed_at FROM item
        WHERE key = scope.repo || agent_pull.sigil || agent_pull.number
          AND scope_provider_id = agent_pull.scope_provider_id AND holds_key
          AND stage = 'COMPLETED' AND presence NOT IN ('TRASHED', 'DELETED', 'MOVED')
        LIMIT 1
    ) pull
    UNION
    SELECT figures.agent, unit_id, pull.*
    FROM item_figures figures, LATERAL (
        SELECT id, scope_id, number, title, closed_at FROM item WHERE id = figures.item_id LIMIT 1
    ) pull
    WHERE figures.agent IS NOT NULL AND completed_at IS NOT NULL AND unit_id <> item_id
), reverts AS MATERIALIZED (
    SELECT (SELECT scope_id FROM item WHERE id = item_id), reverts_number, reverts_title, completed_at
    FROM item_figures WHERE reverts_number IS NOT NULL OR reverts_title IS NOT NULL
), merged AS (
    SELECT agent, item_id, count(*) AS merged_changes, bool_or(
        (scope_id, number) IN (
            SELECT scope_id, reverts_number FROM reverts WHERE reverts_number IS NOT NULL
        ) OR closed_at <= by_title.reverted_at
    ) AS was_reverted
    FROM changes LEFT JOIN (
        SELECT scope_id, reverts_title AS title, max(completed_at) AS reverted_at
        FROM reverts GROUP BY 1, 2
    ) by_title USING (scope_id, title)
    GROUP BY 1, 2
)
SELECT worked.agent, worked.item_id, figures.team, taken_at, runs, unpriced_runs, known_cost_usd,
       feedback_rounds, was_blocked, coalesce(merged_changes, 0), coalesce(was_reverted, false),
       CASE WHEN figures.completed_at IS NOT NULL THEN {hours} END
FROM worked
JOIN item_figures figures ON figures.item_id = worked.item_id
LEFT JOIN merged ON (merged.agent, merged.item_id) = (lower(worked.agent), worked.item_id)
WHERE {where}

-- name: is_by_people
NOT EXISTS (
    SELECT FROM job JOIN attempt ON attempt.job_id = job.id
    WHERE job.item_id = figures.item_id AND attempt.started_at IS NOT NULL
)
