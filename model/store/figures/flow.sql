-- name: hours
greatest(0, date_part('epoch', {end} - {start})) / 3600

-- name: durations
SELECT bucket, count(*) AS count,
       percentile_cont(ARRAY[0.5, 0.85]) WITHIN GROUP (ORDER BY hours) AS hours
FROM ({rows}) measured GROUP BY bucket

-- name: rows
SELECT {bucket} AS bucket, {hours} AS hours FROM item_figures figures WHERE {where}

-- name: open_at_each
-- An item has a row for each end of a week at which it was open. The bucket of a time is the
-- number of those ends that are not after it.
SELECT bucket, {hours} AS hours
FROM (
    SELECT {start} AS started_at, generate_series(
        width_bucket({start}, {ends}) + 1,
        coalesce(width_bucket({end}, {ends}), cardinality({ends}))
    ) AS bucket
    FROM item_figures figures WHERE {where}
) open
