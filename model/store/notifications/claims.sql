-- name: claim
-- A destination's turn is with the entry that is being sent, then with a test, then with one that
-- has failed, so that its backoff holds for them all, and then with the oldest that is due.
WITH turns AS (
    SELECT DISTINCT ON (destination) entry.id
    FROM write_back entry JOIN notification_rule rule ON rule.id = rule_id
    WHERE status = 'PENDING' AND destination = ANY($1::text[])
      AND (due_at <= now() OR entry.failures > 0)
    ORDER BY destination, lease_until IS NULL, message ->> 'type' <> 'TEST',
             entry.failures = 0, position
), due AS (
    SELECT id FROM write_back
    WHERE id = ANY(ARRAY(TABLE turns)) AND status = 'PENDING' AND due_at <= now()
      AND (lease_until IS NULL OR lease_until < now())
    ORDER BY position LIMIT $2
    FOR UPDATE SKIP LOCKED
)
UPDATE write_back entry SET lease_until = now() + $3::interval, claims = claims + 1
FROM notification_rule rule
WHERE entry.id = ANY(ARRAY(TABLE due)) AND rule.id = rule_id
RETURNING entry.id, rule_id, name, destination, message, created_at, now() AS claimed_at, claims,
          entry.failures, own_failures, now() - failing_since AS failing_for,
          now() - in_flight_at AS unconfirmed_for

-- name: close
UPDATE write_back SET status = $3, error = $4, lease_until = NULL
WHERE id = $1 AND claims = $2 AND status = 'PENDING'

-- name: items
SELECT id, kind, provider, key, CASE WHEN NOT erased THEN title END AS title, url,
       coalesce(jsonb_path_query_array(pull, '$.requested_reviewers[*].name'), '[]') AS reviewers
FROM item WHERE id = ANY($1::uuid[])

-- name: events
SELECT serial, jsonb_build_object(
           'from_lane', from_lane, 'to_lane', to_lane, 'completed', completed, 'review', review,
           'people', jsonb_path_query_array(coalesce(people, '[]'), '$[*].name'),
           'agent', agent, 'outcome', outcome, 'cost_usd', cost_usd, 'reason', (
               SELECT detail FROM job JOIN item ON item.id = job.item_id
               WHERE job.id = run_id AND event.kind = 'AGENT_BLOCKED' AND NOT erased
           )
       )
FROM event WHERE serial = ANY($1::bigint[])
