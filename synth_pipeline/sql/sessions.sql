-- Put the rows of one table in session order.
--
-- events(position, session, time) has one row for each row of the table. `position` is its
-- place in the file, so tied times keep their order from run to run.
SELECT
    position,
    session,
    (row_number() OVER in_order - 1)::INTEGER AS step
FROM events
WHERE session IS NOT NULL
WINDOW in_order AS (PARTITION BY session ORDER BY time NULLS LAST, position)
ORDER BY session, step
