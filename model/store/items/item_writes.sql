-- name: stored
-- This finds the items with these ids, and those that hold these keys.
-- The limits keep each look-up on its index while the tables have no statistics.
SELECT id, provider_id, scope_provider_id, repo, sigil, number, holds_key, scope_id, updated_at,
       read_number, digest
FROM unnest($3::text[]) AS wanted, LATERAL (
    SELECT * FROM item WHERE provider_id = wanted AND provider = $1 AND host = $2 LIMIT 1
) item
UNION
SELECT id, provider_id, scope_provider_id, repo, sigil, number, holds_key, scope_id, updated_at,
       read_number, digest
FROM unnest($4::text[]) AS wanted, LATERAL (
    SELECT * FROM item WHERE key = wanted AND holds_key AND provider = $1 AND host = $2 LIMIT 1
) item

-- name: tombstones
SELECT token, read_number FROM tombstone WHERE token = ANY($2::text[]) AND connection_id = $1

-- name: unknown
SELECT unnest($4::text[])
EXCEPT SELECT provider_id FROM item WHERE provider_id = ANY($4) AND provider = $1 AND host = $2
EXCEPT SELECT token FROM tombstone WHERE token = ANY($4) AND connection_id = $3

-- name: remove_tombstones
DELETE FROM tombstone WHERE token = ANY($2::text[]) AND connection_id = $1

-- name: add_tombstones
INSERT INTO tombstone (connection_id, token, erased, read_at, read_number)
SELECT $1, token, erased, $4, $5 FROM unnest($2::text[], $3::boolean[]) AS given (token, erased)
ON CONFLICT (token, connection_id) DO UPDATE
SET read_number = greatest(tombstone.read_number, $5), erased = excluded.erased,
    read_at = CASE WHEN tombstone.read_number > $5 THEN tombstone.read_at ELSE $4 END

-- name: release_keys
-- The empty digest makes the next read of it a change, whatever that read says.
WITH released AS (
    UPDATE item SET holds_key = false, digest = '',
        presence = CASE presence WHEN 'PRESENT' THEN 'DISPLACED' ELSE presence END
    WHERE id = ANY($1::uuid[])
    RETURNING key, id
)
INSERT INTO former_key (key, item_id) SELECT key, id FROM released ON CONFLICT DO NOTHING

-- name: add_former_keys
INSERT INTO former_key (key, item_id) SELECT * FROM unnest($1::text[], $2::uuid[])
ON CONFLICT DO NOTHING

-- name: confirm
-- unlogged: it only records that a read agreed with the row.
UPDATE item SET read_number = greatest(read_number, $4), selection = $3,
    read_at = CASE WHEN read_number > $4 THEN read_at ELSE $2 END
WHERE id = ANY($1::uuid[])

-- name: mark_gone
-- An item that is known to have moved stays so when a later read finds nothing again. One that was
-- hidden from the credential looks deleted, so its text goes, even the title in its URL.
UPDATE item SET digest = '', read_at = $3, read_number = $4, erased = true, title = key, body = '',
    purge_due_at = NULL, presence = CASE item.presence WHEN 'MOVED' THEN 'MOVED' ELSE given.presence END,
    url = regexp_replace(url, '(/issue/\w+-\d+)/.*', '\1')
FROM unnest($1::uuid[], $2::text[]) AS given (id, presence)
WHERE item.id = given.id AND (item.presence NOT IN (given.presence, 'MOVED') OR NOT erased)
RETURNING item.id AS item_id, item.key

-- name: drop_text_in
-- The text goes as in `mark_gone`. Query version 0 has each item read again if its scope returns.
UPDATE item SET digest = '', selection = 0, erased = true, title = key, body = '',
    purge_due_at = now() + $2::interval,
    url = regexp_replace(url, '(/issue/\w+-\d+)/.*', '\1')
WHERE scope_id = $1 AND NOT erased
RETURNING id AS item_id, key

-- name: erase
-- unlogged: `Items.erase` logs the cards first, while they are still there.
WITH erased AS (DELETE FROM item WHERE id = ANY($1::uuid[]) RETURNING key),
     cards AS (DELETE FROM card WHERE item_id = ANY($1)),
     moves AS (DELETE FROM move WHERE item_id = ANY($1)),
     figures AS (DELETE FROM item_figures WHERE item_id = ANY($1)),
     events AS (DELETE FROM event WHERE item_id = ANY($1)),
     recorded AS (DELETE FROM recorded_item WHERE item_id = ANY($1)),
     words AS (DELETE FROM item_words WHERE item_id = ANY($1)),
     teams AS (DELETE FROM attribution WHERE item_id = ANY($1))
SELECT ARRAY(
           SELECT target_id FROM link WHERE source_id = ANY($1)
           UNION SELECT source_id FROM link WHERE target_id = ANY($1)
           UNION SELECT item_id FROM card WHERE parent = ANY($1)
           UNION SELECT parent FROM card WHERE item_id = ANY($1)
       ) AS neighbours,
       ARRAY(
           SELECT key FROM erased UNION SELECT key FROM former_key WHERE item_id = ANY($1)
       ) AS keys

-- name: contents
SELECT provider_id,
       to_jsonb(item) - '{id,digest,read_at,read_number,selection}'::text[]
       - '{repo,sigil,number,head_sha}'::text[]
       || jsonb_build_object('links', ARRAY(
           SELECT concat_ws(' ', other_host, other_workspace, other_key, origin, relation) FROM link
           WHERE owner_id = item.id ORDER BY 1
       )) AS content
FROM item WHERE provider_id = ANY($2::text[]) AND connection_id = $1
