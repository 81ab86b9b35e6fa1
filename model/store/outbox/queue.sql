-- name: next_due_in
SELECT extract(epoch FROM min(due_at) - now())::float FROM write_back
WHERE status = 'PENDING' AND due_at > now()

-- name: renew
UPDATE write_back SET lease_until = CASE WHEN lease_until IS NOT NULL THEN now() + $3::interval END
WHERE id = $1 AND claims = $2 RETURNING id

-- name: mark_in_flight
UPDATE write_back SET in_flight_at = now()
WHERE id = $1 AND claims = $2 AND status = 'PENDING' RETURNING id

-- name: mark_not_received
UPDATE write_back SET in_flight_at = NULL WHERE id = $1 AND claims = $2 AND status = 'PENDING'

-- name: postpone
UPDATE write_back SET due_at = now() + $3::interval, lease_until = NULL
WHERE id = $1 AND claims = $2 AND status = 'PENDING'

-- name: retry_later
UPDATE write_back SET
    due_at = now() + (1 + random() / 4) * $3::interval, error = $4, lease_until = NULL,
    failures = failures + 1, own_failures = own_failures + $5::boolean::int,
    failing_since = coalesce(failing_since, now())
WHERE id = $1 AND claims = $2 AND status = 'PENDING'
