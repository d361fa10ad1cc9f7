-- The pieces of a value that identify someone by themselves, and the usual disguises of both.
--
-- texts(code, value, encoded) holds distinct values. Where `encoded`, one is also sought as an
-- unsalted digest, hex or Base64. The result lists each piece with the code of its value,
-- in no order.
--
-- The patterns list their letters, as Unicode classes such as \pL make them ten times slower.
WITH found AS (
    SELECT code, unnest(regexp_extract_all(
        -- Escapes of URLs and JSON are undone first.
        regexp_replace(replace(value, '%40', '@'), '%[23][\dA-Fa-f]|\\[nrt]', ' ', 'g'),
        '[\wÀ-ž.%+-]+@[\w.-]+'                        -- an e-mail address
        || '|[\w-]*\d(?:[ ()./-]{0,2}\d){6,}\b'       -- 7 digits or more, however grouped
        || '|[\w-]*\d[A-Za-z]+\d[\w-]{5,}'            -- a code of letters and digits
        || '|\d+(?: [A-ZÀ-ÞА-Я][a-zß-žа-я]+){2,3}'    -- a street address
        || '|[A-ZÀ-ÞА-Я][a-zß-žа-я]+,? [A-ZÀ-ÞА-Я][a-zß-žа-я]+'  -- a name
        || '|\b[A-Z]{2,},? [A-Z]{2,}\b'               -- a name in capitals
    )) AS piece
    FROM texts
),
pieces AS (
    SELECT code, piece FROM found
    UNION ALL
    -- The e-mail address without its domain, the number without its prefix, the name in reverse,
    -- and the street address without its last word, which is often abbreviated.
    SELECT code, CASE
        WHEN contains(piece, '@') THEN split_part(piece, '@', 1)
        WHEN regexp_matches(piece, '(?:\d\W?){14}$') THEN NULL  -- too long for a phone
        WHEN right(piece, 1) BETWEEN '0' AND '9'
            THEN right(regexp_replace(piece, '^.*[A-Za-z]|\D', '', 'g'), 9)
        WHEN left(piece, 1) > '9' THEN split_part(piece, ' ', 2) || split_part(piece, ' ', 1)
        WHEN contains(piece, ' ') THEN regexp_replace(piece, ' \S+$', '')
    END
    FROM found
    UNION ALL
    -- A card or handset number without its check digit.
    SELECT code, left(piece, -1) FROM found WHERE regexp_matches(piece, '(?:\d\W?){12}$')
    UNION ALL
    SELECT code, unnest([
        md5(value), sha1(value), sha256(value), left(md5(value), 16), left(sha256(value), 16),
        hex(value), base64(encode(value))
    ])
    FROM texts WHERE encoded
)
SELECT code, piece FROM pieces WHERE length(piece) >= 7
