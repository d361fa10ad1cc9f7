-- Reduce each identifier to numbers, so that its text goes no further.
--
-- identifiers(value) holds text. Case and spacing are dropped. The last digits are kept apart from
-- the rest, so that user_17 is known to stand next to user_18. `replace` and `right` only spare the
-- slower regular expressions most of a long text.
WITH plain AS (
    SELECT regexp_replace(replace(lower(nfc_normalize(value)), ' ', ''), '[\s\pZ]+', '', 'g') AS value
    FROM identifiers
),
parts AS (
    SELECT value, regexp_extract(right(value, 18), '[0-9]{0,18}$') AS digits
    FROM plain
)
SELECT
    (hash(left(value, length(value) - length(digits))) >> 1)::BIGINT AS stem,
    coalesce(try_cast(digits AS BIGINT), -1) AS number
FROM parts
