-- name: put_admission
INSERT INTO admission (issuer, members, admins, session_seconds) VALUES ($1, $2, $3, $4)
ON CONFLICT (tenant_id) DO UPDATE SET issuer = $1, members = $2, admins = $3, session_seconds = $4

-- name: drop_admission
DELETE FROM admission

-- name: admission
-- The lock keeps a session from starting under lists that are being replaced.
SELECT * FROM admission FOR SHARE

-- name: is_set_up
SELECT EXISTS (SELECT FROM admission)

-- name: put_sign_in
INSERT INTO sign_in (issuer, subject, name, email) VALUES ($1, $2, $3, $4)
ON CONFLICT (subject, issuer, tenant_id) DO UPDATE SET name = $3, email = $4, signed_in_at = now()
RETURNING id

-- name: sign_in_id
SELECT id FROM sign_in WHERE issuer = $1 AND subject = $2

-- name: sign_ins
SELECT id, issuer, name, email, signed_in_at, live.*
FROM sign_in, LATERAL (
    SELECT count(*) AS sessions, min(role) AS role
    FROM session WHERE sign_in_id = sign_in.id AND expires_at > now()
) live
WHERE $1::uuid IS NULL OR id = $1
ORDER BY live.sessions = 0, lower(name), id

-- name: add
INSERT INTO session (digest, sign_in_id, role, name, email, groups, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, now() + $7::interval)

-- name: live
SELECT digest, tenant_id, sign_in_id, role, name, email FROM session
WHERE tenant_id = $1 AND expires_at > now()

-- name: with_claims
SELECT digest, role, session.email, groups, issuer
FROM session JOIN sign_in ON sign_in.id = sign_in_id

-- name: shorten
UPDATE session SET expires_at = created_at + $1::interval WHERE expires_at > created_at + $1

-- name: end
DELETE FROM session WHERE digest = ANY($1::text[]) RETURNING digest

-- name: end_of_sign_in
-- Sessions that have the role $2 and the address $3 are spared.
DELETE FROM session
WHERE sign_in_id = $1 AND (role, email) IS DISTINCT FROM ($2::text, $3::text)

-- name: prune
DELETE FROM session WHERE expires_at < now()
