-- name: bands
-- A unit counts in its largest repository alone, so that the bands add up.
SELECT team AS team_id, theme, repo, count(*) FILTER (WHERE repo IS NOT DISTINCT FROM largest) AS units,
       sum(lines)::bigint AS changed_lines, sum(hours) AS active_hours
FROM (
    SELECT team, theme, repos[1] AS largest, unnest(repos) AS repo, unnest(changed_lines) AS lines,
           unnest(active_hours) AS hours
    FROM item_figures figures WHERE {where}
) effort
GROUP BY 1, 2, 3 ORDER BY changed_lines DESC, units DESC, 1, 2, 3

-- name: efforts
-- It has a row for each unit and repository, and `is_first` on the largest.
SELECT item_id, team, theme, unnest(changed_lines) AS lines, unnest(active_hours) AS hours,
       generate_subscripts(repos, 1) = 1 AS is_first
FROM item_figures figures WHERE {where}

-- name: coverage
-- The largest repository has lines, and hours, if any has.
SELECT team IS NOT NULL AS has_team, theme <> 'UNCLASSIFIED' AS has_theme,
       count(*) FILTER (WHERE is_first) AS units,
       sum(lines)::bigint AS changed_lines, sum(hours) AS active_hours,
       count(*) FILTER (WHERE is_first AND lines = 0) AS without_lines,
       count(*) FILTER (WHERE is_first AND hours = 0) AS without_hours
FROM ({efforts}) effort GROUP BY 1, 2

-- name: suggestions
-- Many units have the same labels, so they are counted before their labels are taken apart.
WITH alike AS (
    SELECT labels, type, project, repo, theme = 'UNCLASSIFIED' AS lacks_theme,
           count(*) FILTER (WHERE is_first) AS units, sum(lines::float8) AS lines, sum(hours) AS hours
    FROM ({efforts}) effort JOIN card USING (item_id)
    GROUP BY 5, GROUPING SETS (labels, type, project, repo)
), traits AS (
    SELECT 'label' AS trait, unnest(labels) AS value, lacks_theme, units, lines, hours FROM alike
    UNION ALL SELECT 'type', type, lacks_theme, units, lines, hours FROM alike
    UNION ALL SELECT 'project', project, lacks_theme, units, lines, hours FROM alike
    UNION ALL SELECT 'repo', repo, lacks_theme, units, lines, hours FROM alike
)
SELECT trait, value, sum(units) FILTER (WHERE lacks_theme)::bigint AS units,
       sum(lines) FILTER (WHERE lacks_theme)::bigint AS changed_lines,
       sum(hours) FILTER (WHERE lacks_theme) AS active_hours,
       coalesce(sum(units) FILTER (WHERE NOT lacks_theme), 0)::bigint AS classified_units
FROM traits WHERE value <> '' GROUP BY 1, 2 HAVING bool_or(lacks_theme)
-- A user's rule comes first, so one that would mostly overrule other themes is offered last.
ORDER BY 2 * sum(units) FILTER (WHERE lacks_theme) >= sum(units) DESC, 3 DESC, 6, 1, 2
LIMIT {limit}

-- name: repo_groups
SELECT team, repos, count(*) FROM item_figures figures
WHERE {where} AND repos[1] IS NOT NULL GROUP BY 1, 2

-- name: flows_to
({other} = ANY(figures.repos) OR figures.team IN (
    SELECT team FROM item_figures figures WHERE {where} AND {other} = ANY(repos)
))
