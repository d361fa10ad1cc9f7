-- Every run of k states in a session: for k = 2, A, B, B, C gives AB, BB and BC.
--
-- steps(position, session, step, value) is in session order, with a state as `value`, squeezed by
-- collapsed.sql or not. A transition is listed at the position of its last row.
SELECT position, states, hash(states) AS id
FROM (
    SELECT
        position,
        lag(session, {{ k - 1 }}) OVER () = session AS within_one_session,
        [{% for back in range(k - 1, 0, -1) %}lag(value, {{ back }}) OVER (), {% endfor %}value] AS states
    FROM steps
)
WHERE within_one_session
