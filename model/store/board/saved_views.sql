-- name: visible
SELECT id, name, path, shared, owner_name, owner = $1 AS is_own FROM saved_view
WHERE (owner = $1 OR shared) AND ($2::uuid IS NULL OR id = $2)
ORDER BY lower(name), created_at

-- name: add
INSERT INTO saved_view (owner, owner_name, name, path, shared) VALUES ($1, $2, $3, $4, $5)
RETURNING id

-- name: change
UPDATE saved_view SET name = $2, path = $3, shared = $4 WHERE id = $1

-- name: delete
DELETE FROM saved_view WHERE id = $1
