-- The time from each row back to the one before it in its session.
--
-- steps(position, session, step, value) is the result of sessions.sql, with the time as `value`.
-- It is already in order, and an empty OVER () keeps that order without sorting again.
-- A session's first row has no gap, and neither has a row without a time.
SELECT position, gap
FROM (SELECT position, step, value - lag(value) OVER () AS gap FROM steps)
WHERE step > 0 AND isfinite(gap)
