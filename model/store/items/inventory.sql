-- name: present
SELECT provider_id FROM item
WHERE provider_id = ANY($2::text[]) AND connection_id = $1 AND presence = 'PRESENT'
  AND scope_id IS NOT NULL

-- name: open_pulls
SELECT id, provider_id, scope_provider_id, repo, sigil, number, pull::text,
       ARRAY(
           SELECT other_key FROM link
           WHERE owner_id = item.id AND origin = 'NATIVE' AND relation = 'CLOSES'
       ) AS closes
FROM item
WHERE connection_id = $4 AND kind = 'PULL_REQUEST' AND stage = 'OPEN' AND presence = 'PRESENT'
  AND scope_id = ANY($1::uuid[]) AND id > $2
ORDER BY id LIMIT $3

-- name: outdated
-- These rows were read with an older query version, and are not yet queued to be read again. Of an
-- item that is gone and has lost its text, there is nothing more to learn.
SELECT id, provider_id, scope_provider_id, repo, sigil, number FROM item
WHERE scope_id = ANY($1::uuid[]) AND id > $2 AND selection < $4
  AND NOT (presence IN ('DELETED', 'MOVED') AND erased)
  AND NOT EXISTS (
      SELECT FROM pending_read
      WHERE token = item.provider_id AND connection_id = item.connection_id AND waiting
  )
ORDER BY id LIMIT $3

-- name: scopes_on_board
SELECT id FROM scope WHERE connection_id = $1 AND enabled AND EXISTS (
    SELECT FROM item JOIN card ON card.item_id = item.id
    WHERE scope_id = scope.id AND card.state <> 'ARCHIVED'
)

-- name: on_board
SELECT id, provider_id, scope_provider_id, item.repo, sigil, number
FROM item JOIN card ON card.item_id = item.id
WHERE scope_id = ANY($1::uuid[]) AND id > $2 AND card.state <> 'ARCHIVED'
ORDER BY id LIMIT $3

-- name: to_audit
-- An audit takes what is on the board, and what left it within the month and may yet be restored.
SELECT id, provider_id, scope_provider_id, item.repo, sigil, number
FROM item JOIN card ON card.item_id = item.id
WHERE scope_id = ANY($1::uuid[]) AND id > $2 AND (
    coalesce(archive_reason, 'BY_PERSON') IN ('BY_PERSON', 'DISPLACED', 'SCOPE_MISSING')
    OR (presence = 'PRESENT' AND selection < $4)
    OR (presence <> 'PRESENT' AND EXISTS (
        SELECT FROM move WHERE move.item_id = item.id AND from_state IS NOT NULL
          AND at > now() - interval '30 days'
    ))
)
ORDER BY id LIMIT $3
