-- Comparing vectors. Each has a 512-bit code, and an embedding also has bit planes: see docs/internals/look.md.

-- Embeddings come before features. Whatever chooses among a picture's spaces sorts by this.
CREATE OR REPLACE FUNCTION picsearch._space_order(space text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT nullif(space, 'features')
$$;

-- A picture's newest code in its first space.
CREATE OR REPLACE FUNCTION picsearch._first_code(owner integer) RETURNS SETOF picsearch.codes
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.codes WHERE picture = owner ORDER BY picsearch._space_order(space), version DESC LIMIT 1
$$;

-- A code as a look to search by. Its planes change their order: see _plane_product.
CREATE OR REPLACE FUNCTION picsearch._as_look(c picsearch.codes) RETURNS picsearch.look
LANGUAGE plpgsql STABLE AS $$
DECLARE
    l picsearch.look := (c.space, c.version, c.code, NULL, NULL, NULL, length(c.planes) / 8, c.scale, c.shift, 0);
BEGIN
    IF c.planes IS NOT NULL THEN
        l.planes := '';
        FOR plane IN 0..7 LOOP
            l.planes := substring(c.planes FROM plane * l.width + 1 FOR l.width) || l.planes;
        END LOOP;
        l.chance := coalesce(
            (SELECT chance FROM picsearch.projections WHERE (space, version) = (c.space, c.version)), 0);
    END IF;
    RETURN l;
END $$;

-- The look in one member of the `codes` that Python's encode() gives.
CREATE OR REPLACE FUNCTION picsearch._given_look(given jsonb) RETURNS picsearch.look
LANGUAGE plpgsql STABLE AS $$
DECLARE
    c CONSTANT picsearch.codes := jsonb_populate_record(NULL::picsearch.codes, given);
    l picsearch.look := picsearch._as_look(c);
BEGIN
    IF c.version <> 0 AND NOT EXISTS (
        SELECT FROM picsearch.projections WHERE (space, version, digest) = (c.space, c.version, given ->> 'digest'))
    THEN
        PERFORM picsearch._refuse('This was encoded for another collection, or before a recompute. Encode it again.');
    END IF;
    l.high_bits := given ->> 'high_bits';
    l.low_bits := given ->> 'low_bits';
    RETURN l;
END $$;

CREATE OR REPLACE FUNCTION picsearch._code_similarity(a bit, b bit) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT 1 - bit_count(a # b)::double precision / 512
$$;

-- The bits that differ between the start of one string and the end of another.
CREATE OR REPLACE FUNCTION picsearch._overlap(a bit, b bit, bits integer, total integer) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT bit_count(substring(a FOR bits) # substring(b FROM total - bits + 1))
$$;

-- The inner product of two vectors of levels, from eight planes of `w` bits each. Each of the 64 pairs adds its
-- agreeing less its differing bits, times a power of two. With `a` the most significant plane first and `b` the least,
-- the pairs of equal weight line up, and 15 counts serve.
CREATE OR REPLACE FUNCTION picsearch._plane_product(a bit, b bit, w integer) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN 255 * 255 * w - 2 * (128 * bit_count(a # b)
        + 256 * picsearch._overlap(a, b, 7 * w, 8 * w) + 64 * picsearch._overlap(b, a, 7 * w, 8 * w)
        + 512 * picsearch._overlap(a, b, 6 * w, 8 * w) + 32 * picsearch._overlap(b, a, 6 * w, 8 * w)
        + 1024 * picsearch._overlap(a, b, 5 * w, 8 * w) + 16 * picsearch._overlap(b, a, 5 * w, 8 * w)
        + 2048 * picsearch._overlap(a, b, 4 * w, 8 * w) + 8 * picsearch._overlap(b, a, 4 * w, 8 * w)
        + 4096 * picsearch._overlap(a, b, 3 * w, 8 * w) + 4 * picsearch._overlap(b, a, 3 * w, 8 * w)
        + 8192 * picsearch._overlap(a, b, 2 * w, 8 * w) + 2 * picsearch._overlap(b, a, 2 * w, 8 * w)
        + 16384 * picsearch._overlap(a, b, 1 * w, 8 * w) + 1 * picsearch._overlap(b, a, 1 * w, 8 * w));
END $$;

-- A cosine, given as its excess over that of two unrelated pictures, on the scale of _code_similarity: 1 less an angle.
CREATE OR REPLACE FUNCTION picsearch._cosine_score(excess double precision, chance double precision)
RETURNS double precision LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN picsearch._rounded(1 - acos(greatest(least(excess / (1 - sign(excess) * chance), 1), -1)) / pi());
END $$;

-- The score of two looks, one of which is a row of `codes`. What was stored without planes goes by its code.
CREATE OR REPLACE FUNCTION picsearch._look_similarity(
    l picsearch.look, code bit, planes bit, scale double precision, shift double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(
        picsearch._cosine_score(
            shift + l.shift + scale * l.scale * picsearch._plane_product(planes, l.planes, l.width), l.chance),
        picsearch._code_similarity(code, l.code))
$$;

-- Every picture in a look's space, with its score. Callers narrow it down by `picture`.
CREATE OR REPLACE FUNCTION picsearch._code_scores(l picsearch.look)
RETURNS TABLE (picture integer, score double precision) LANGUAGE sql STABLE AS $$
    SELECT picture, picsearch._code_similarity(code, l.code) FROM picsearch.codes  -- from the index alone
    WHERE l.planes IS NULL AND space = l.space AND version = l.version
    UNION ALL
    SELECT picture, picsearch._look_similarity(l, code, planes, scale, shift) FROM picsearch.codes
    WHERE l.planes IS NOT NULL AND space = l.space AND version = l.version
$$;
