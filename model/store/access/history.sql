-- name: add
INSERT INTO history_entry (
    author_key, author_name, author_role, author_account, action, arguments, subject, outcome, reason
) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
RETURNING serial

-- name: conclude
UPDATE history_entry SET outcome = $2, subject = $3, reason = $4 WHERE serial = $1

-- name: page
SELECT * FROM history_entry
WHERE serial < coalesce($1::bigint, 9223372036854775807)
  AND ($2 = '' OR strpos(lower(
      concat_ws(' ', author_name, author_account, author_key, action, subject, arguments)
  ), $2) > 0)
ORDER BY serial DESC LIMIT $3

-- name: prune
DELETE FROM history_entry WHERE at < now() - $1::interval
