-- name: add
INSERT INTO write_back (
    id, item_id, actor, by_agent, job_id, asker, seen, shown,
    kind, body, activity, connection_id, choice
)
SELECT coalesce(given.id, gen_random_uuid()), owner.*, NOT by_agent,
       kind, text, activity, connection_id, choice
FROM ({owner}) owner (item_id, actor, by_agent), ROWS FROM (
    jsonb_to_recordset($1)
    AS (id uuid, kind text, text text, activity text, connection_id uuid, choice text)
) WITH ORDINALITY AS given
ORDER BY ordinality
ON CONFLICT (id) DO NOTHING
RETURNING id

-- name: of_item
SELECT $2::uuid, $3::text, true, NULL::uuid AS job_id, NULL::jsonb AS asker, NULL::jsonb AS seen

-- name: of_person
SELECT $2::uuid, $3::text, false, NULL::uuid AS job_id, $4::jsonb AS asker, $5::jsonb AS seen

-- name: of_job
SELECT item_id, agent, true, id AS job_id, NULL::jsonb AS asker, NULL::jsonb AS seen
FROM job WHERE id = $2

-- name: drop_unsent
-- A move that was begun is seen through, since its echo must still be known for Laneway's own.
UPDATE write_back SET
    status = 'DROPPED', error = $2 || CASE WHEN in_flight_at IS NULL THEN '' ELSE $3 END
WHERE job_id = ANY($1::uuid[]) AND status = 'PENDING' AND move IS NULL
  AND (lease_until IS NULL OR lease_until < now())

-- name: close
UPDATE write_back SET status = $3, error = $4, lease_until = NULL, shown = shown AND $3 <> 'SENT'
FROM item
WHERE write_back.id = $1 AND claims = $2 AND write_back.status = 'PENDING' AND item.id = item_id
RETURNING job_id, item_id, position, move,
          item.connection_id, provider_id, scope_provider_id, repo, sigil, number

-- name: add_to_report
-- The report follows the entry that has just been closed, so no worker can have taken it yet.
UPDATE write_back SET body = body || E'\n\n' || $2
WHERE job_id = $1 AND activity = 'RESPONSE' AND status = 'PENDING' AND claims = 0
RETURNING id

-- name: pull_request_of
SELECT agent_pull.url FROM job JOIN agent_pull ON agent_pull.id = job.pull_id WHERE job.id = $1

-- name: record_move
-- The snapshot takes on what was written, so that no read, older or newer, shows it as a change.
-- unlogged: no card shows the state in which a job left its ticket.
WITH written AS (
    SELECT job_id, item_id, given.* FROM write_back,
    jsonb_to_record(move) AS given (state_id text, add text[], remove text[])
    WHERE write_back.id = $1 AND move IS NOT NULL
), left_in AS (
    UPDATE job SET state_id = written.state_id FROM written
    WHERE job.id = written.job_id AND written.state_id IS NOT NULL
), snapshot_updated AS (
    UPDATE watch SET
        state_id = coalesce(written.state_id, watch.state_id),
        waiting = ARRAY(
            SELECT label FROM unnest($3::text[]) AS label
            WHERE label = ANY(waiting || add) AND label <> ALL(remove)
        ),
        updated_at = $2, read_number = nextval('read_number')
    FROM written WHERE watch.item_id = written.item_id AND watch.updated_at <= $2
)
SELECT item.connection_id, provider_id, scope_provider_id, repo, sigil, number
FROM written JOIN item ON item.id = written.item_id

-- name: send_again
UPDATE write_back SET
    status = 'PENDING', due_at = now(), failures = 0, own_failures = 0, failing_since = NULL,
    error = NULL, shown = NOT by_agent
WHERE id = ANY($1::uuid[])
RETURNING item_id, by_agent

-- name: discard
UPDATE write_back SET status = 'DROPPED', error = $2, shown = false WHERE id = $1
RETURNING item_id, by_agent

-- name: select
-- A write is out of date once a later one has set the same thing. Of comments, only an agent's word
-- of its progress can be, once the agent has said more.
SELECT entry.id, item_id, job_id, actor, entry.kind, entry.status, entry.body AS text, move, error,
       CASE entry.kind WHEN 'OPEN_PULL_REQUEST' THEN (
           SELECT agent_pull.url FROM job JOIN agent_pull ON agent_pull.id = job.pull_id
           WHERE job.id = entry.job_id
       ) END AS url,
       entry.created_at, item.key AS identifier, item.provider,
       CASE WHEN entry.status NOT IN ('DEAD_LETTER', 'REFUSED')
              OR (entry.kind = 'COMMENT' AND entry.activity IS DISTINCT FROM 'THOUGHT') THEN false
       ELSE EXISTS (
           SELECT FROM write_back later
           WHERE later.item_id = entry.item_id AND later.position > entry.position
             AND later.status IN ('PENDING', 'SENT')
             AND CASE WHEN entry.kind = 'HAND_OVER' THEN later.kind IN ('MOVE', 'ASSIGN', 'HAND_OVER')
                 WHEN entry.kind IN ('MOVE', 'ASSIGN') THEN later.kind IN (entry.kind, 'HAND_OVER')
                 WHEN entry.kind = 'OPEN_PULL_REQUEST' THEN later.kind = entry.kind
                 WHEN entry.kind = 'COMMENT' THEN later.kind = 'COMMENT' AND later.by_agent
                 ELSE later.kind IN ('ADD_LABEL', 'REMOVE_LABEL')
                      AND lower(later.body) = lower(entry.body) END
       ) OR EXISTS (
           SELECT FROM job own JOIN job later USING (item_id)
           WHERE own.id = entry.job_id AND later.serial > own.serial
       ) END AS overtaken
FROM write_back entry JOIN item ON item.id = entry.item_id

-- name: matching
WHERE ($1::text[] IS NULL OR entry.status = ANY($1)) AND ($2::uuid[] IS NULL OR item_id = ANY($2))
ORDER BY position DESC LIMIT $3

-- name: dead_letters
SELECT id FROM write_back WHERE status = 'DEAD_LETTER' AND rule_id IS NULL ORDER BY position

-- name: prune
-- A job's entries go with it. An agent's others stay, since their ids keep them from repeating.
DELETE FROM write_back
WHERE NOT by_agent AND rule_id IS NULL AND status NOT IN ('PENDING', 'DEAD_LETTER')
  AND created_at < now() - $1::interval
RETURNING item_id, shown
