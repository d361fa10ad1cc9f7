-- Every run of k states in a session: for k = 2, A, B, B, C gives AB, BB and BC.
--
-- steps(position, session, step, value) has a state as `value`, squeezed by collapsed.sql or not.
-- A transition is listed at the position of its last row.
SELECT
    position,
    [
        {% for back in range(k - 1, 0, -1) %}lag(value, {{ back }}) OVER in_order, {% endfor %}
        value
    ] AS states
FROM steps
WINDOW in_order AS (PARTITION BY session ORDER BY step)
QUALIFY states[1] IS NOT NULL
ORDER BY position
