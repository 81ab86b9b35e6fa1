-- The board as one would build it for PostGraphile: a card is one row, with nothing to join.

CREATE TABLE issue (
    id uuid PRIMARY KEY,
    key text NOT NULL UNIQUE,
    repo text NOT NULL,
    title text NOT NULL,
    body text NOT NULL,
    state text NOT NULL,
    priority text NOT NULL,
    weight int NOT NULL,
    sort_key text NOT NULL,
    updated_at timestamptz NOT NULL,
    in_lane_since timestamptz,
    labels text[] NOT NULL,
    assignee text,
    assignees jsonb NOT NULL,
    project_name text,
    project jsonb,
    cycle jsonb,
    estimate float,
    due_date date,
    parent jsonb,
    progress jsonb,
    blocked_by jsonb NOT NULL,
    pull_requests jsonb NOT NULL,
    team jsonb,
    job jsonb,
    agent jsonb,
    type text,
    archive_reason text,
    archived_at timestamptz,
    erased boolean NOT NULL DEFAULT false,
    moved_locally boolean NOT NULL DEFAULT false,
    writes jsonb NOT NULL DEFAULT '[]'
);
CREATE INDEX ON issue (state, weight DESC, updated_at DESC, id);
CREATE INDEX ON issue (assignee, state, weight DESC, updated_at DESC, id);
CREATE INDEX ON issue (project_name, state, weight DESC, updated_at DESC, id);
CREATE INDEX ON issue (repo, state, weight DESC, updated_at DESC, id);
CREATE INDEX ON issue USING gin (labels);

CREATE TABLE issue_words (id uuid PRIMARY KEY, words tsvector NOT NULL);
CREATE INDEX ON issue_words USING gin (words);

CREATE TABLE state_count (state text PRIMARY KEY, cards int NOT NULL);

-- The planner inlines these, and drops the test of an argument that is null.
CREATE FUNCTION matching(person text, any_label text[], in_project text, in_repo text)
RETURNS SETOF issue LANGUAGE sql STABLE AS $$
    SELECT * FROM issue
    WHERE (person IS NULL OR assignee = person) AND (any_label IS NULL OR labels && any_label)
      AND (in_project IS NULL OR project_name = in_project) AND (in_repo IS NULL OR repo = in_repo)
$$;
COMMENT ON FUNCTION matching IS E'@sortable\n@filterable';

CREATE FUNCTION matching_counts(person text, any_label text[], in_project text, in_repo text)
RETURNS SETOF state_count LANGUAGE sql STABLE AS $$
    SELECT state, count(*)::int FROM matching(person, any_label, in_project, in_repo) GROUP BY state
$$;

CREATE FUNCTION searched(query text) RETURNS SETOF issue LANGUAGE sql STABLE AS $$
    SELECT issue.* FROM issue JOIN issue_words USING (id) WHERE words @@ query::tsquery
$$;
COMMENT ON FUNCTION searched IS E'@sortable\n@filterable';

CREATE FUNCTION searched_counts(query text) RETURNS SETOF state_count LANGUAGE sql STABLE AS $$
    SELECT state, count(*)::int FROM searched(query) GROUP BY state
$$;

CREATE TYPE card_group AS (value text, count int);

CREATE FUNCTION label_groups() RETURNS SETOF card_group LANGUAGE sql STABLE AS $$
    SELECT label, count(*)::int FROM issue LEFT JOIN unnest(labels) AS label ON true GROUP BY 1
$$;

CREATE FUNCTION assignee_groups() RETURNS SETOF card_group LANGUAGE sql STABLE AS $$
    SELECT assignee, count(*)::int FROM issue GROUP BY 1
$$;

CREATE FUNCTION project_groups() RETURNS SETOF card_group LANGUAGE sql STABLE AS $$
    SELECT lower(project_name), count(*)::int FROM issue GROUP BY project_name
$$;
