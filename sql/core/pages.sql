-- Pages of hits: best first, ties by key. A cursor is the score and key of the last hit seen.
-- It holds the score as a whole number of 2^-62, whatever the session's extra_float_digits.

-- Text in a cursor, which may stand in a URL as it is.
CREATE OR REPLACE FUNCTION picsearch._to_hex(plain text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT encode(convert_to(plain, 'UTF8'), 'hex')
$$;

CREATE OR REPLACE FUNCTION picsearch._from_hex(hex text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT convert_from(decode(hex, 'hex'), 'UTF8')
$$;

CREATE OR REPLACE FUNCTION picsearch._read_cursor(cursor text) RETURNS picsearch.ranked
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    after picsearch.ranked;
BEGIN
    IF cursor !~ '^[0-9]{1,19}-([0-9a-f]{2})+$' THEN
        PERFORM picsearch._refuse('This is no cursor. Pass the one that came with the previous page.');
    END IF;
    after.score := split_part(cursor, '-', 1)::double precision / 2 ^ 62;
    after.key := picsearch._from_hex(split_part(cursor, '-', 2));
    RETURN after;
END $$;

-- A similarity in [0, 1], rounded so that stored and online scores agree, and so that a cursor holds it exactly.
CREATE OR REPLACE FUNCTION picsearch._rounded(score double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT round(least(greatest(score, 0), 1) * 2 ^ 22) / 2 ^ 22
$$;

CREATE OR REPLACE FUNCTION picsearch._is_after(score double precision, key text, other picsearch.ranked) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT other.key IS NULL OR (-score, key COLLATE "C") > (-other.score, other.key)
$$;

-- The best of some ranked pictures that reach a threshold and come after a cursor.
CREATE OR REPLACE FUNCTION picsearch._page(
    pictures picsearch.ranked[], threshold double precision, after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT r FROM unnest(pictures) r
        WHERE (r.score < threshold) IS NOT TRUE AND picsearch._is_after(r.score, r.key, after)
        ORDER BY r.score DESC, r.key LIMIT wanted);
END $$;

-- A page as rows. An empty page is one row with no key, which still tells the threshold.
CREATE OR REPLACE FUNCTION picsearch._hits(page picsearch.ranked[], threshold double precision)
RETURNS SETOF picsearch.hit LANGUAGE sql STABLE AS $$
    SELECT r.key, r.score, p.title, p.attributes, r.reason, r.via, threshold,
           (r.score * 2 ^ 62)::bigint || '-' || picsearch._to_hex(r.key)
    FROM unnest(CASE WHEN cardinality(page) > 0 THEN page ELSE ARRAY[NULL::picsearch.ranked] END) r
    LEFT JOIN LATERAL (SELECT title, attributes FROM picsearch.pictures WHERE id = r.picture OFFSET 0) p ON true
$$;
