-- Squeeze repeated states: A, B, B, C becomes A, B, C.
--
-- steps(position, session, step, value) is the result of sessions.sql, in its order, with a state
-- as `value`.
SELECT position, session, step, value
FROM (SELECT *, lag(value) OVER () AS previous FROM steps)
WHERE step = 0 OR value <> previous
