-- Squeeze repeated states: A, B, B, C becomes A, B, C.
--
-- steps(position, session, step, value) is the result of sessions.sql, with a state as `value`.
SELECT position, session, step, value
FROM steps
QUALIFY value IS DISTINCT FROM lag(value) OVER (PARTITION BY session ORDER BY step)
