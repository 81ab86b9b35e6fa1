-- name: to_recheck
SELECT connection_id, provider_id, scope_provider_id, repo, sigil, number FROM item
WHERE connection_id = $1 AND id = ANY(ARRAY(
    SELECT item_id FROM watch JOIN item ON item.id = watch.item_id
    WHERE action = 'WAIT' OR item.updated_at > watch.updated_at
    UNION
    SELECT item_id FROM job WHERE finished_at IS NULL AND phase = 'WAITING'
    UNION
    SELECT item.id FROM baseline JOIN item USING (scope_id) JOIN card ON card.item_id = item.id
    WHERE identity = ANY($2::text[]) AND card.state NOT IN ('DONE', 'ARCHIVED')
      AND card.assignees && ARRAY[identity, lower(item.provider) || ':' || identity]
      AND NOT EXISTS (SELECT FROM watch WHERE watch.item_id = item.id)
))

-- name: prune
-- A ticket's latest job stays: its card shows it, and it marks the ticket as handed back.
DELETE FROM job WHERE finished_at < now() - $1::interval AND EXISTS (
    SELECT FROM job later WHERE later.item_id = job.item_id AND later.serial > job.serial
)
