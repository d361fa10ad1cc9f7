-- Each session's whole path: A, B, B, C gives ABC.
--
-- steps(position, session, step, value) is the result of collapsed.sql.
SELECT position, states, hash(states) AS id
FROM (
    SELECT min(position) AS position, list(value ORDER BY step) AS states
    FROM steps
    GROUP BY session
)
ORDER BY position
