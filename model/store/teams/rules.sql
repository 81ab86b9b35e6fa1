-- name: follow_rename
-- An import may have seen the new name first: the record that it opened then stays the open one.
WITH tenures AS (
    UPDATE tenure SET target = lower($2), title = $2
    WHERE trait IN ('REPO', 'PROJECT_KEY') AND target = lower($1)
      AND (provider IS NULL OR (provider, host) = ($3, $4))
      AND (valid_to IS NOT NULL OR NOT EXISTS (
          SELECT FROM tenure newer
          WHERE (newer.origin_id, newer.trait) = (tenure.origin_id, tenure.trait)
            AND newer.target = lower($2) AND newer.valid_to IS NULL
      ))
), fallbacks AS (
    UPDATE fallback SET scope_id = $2 WHERE scope_type <> 'MEMBER' AND lower(scope_id) = lower($1)
)
UPDATE sharing SET repo = lower($2)
WHERE repo = lower($1) AND NOT EXISTS (SELECT FROM sharing WHERE repo = lower($2))
