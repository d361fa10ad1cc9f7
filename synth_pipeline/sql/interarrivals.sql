-- The time from each row back to the one before it in its session.
--
-- steps(position, session, step, value) is the result of sessions.sql, with the time as `value`.
-- A session's first row has no gap, and neither has a row without a time.
SELECT
    position,
    value - lag(value) OVER (PARTITION BY session ORDER BY step) AS gap
FROM steps
QUALIFY isfinite(gap)
ORDER BY position
