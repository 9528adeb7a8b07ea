-- Similarity by look, for each signature. All scores lie in [0, 1].

-- The cosine of two hashes. Neither is all zeros: the eighth cell's bit is always set.
CREATE OR REPLACE FUNCTION picsearch._hash_similarity(a bit, b bit) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT bit_count(a & b) / sqrt(bit_count(a) * bit_count(b))
$$;

-- Descriptors are not negative and sum to 1, which bounds each distance.
CREATE OR REPLACE FUNCTION picsearch._descriptor_similarity(a real[], b real[], metric text)
RETURNS TABLE (score double precision) LANGUAGE sql IMMUTABLE AS $$
    WITH pairs AS NOT MATERIALIZED (SELECT unnest(a)::double precision AS x, unnest(b)::double precision AS y)
    SELECT CASE metric
        WHEN 'cosine' THEN (SELECT sum(x * y) / sqrt(sum(x * x) * sum(y * y)) FROM pairs)
        WHEN 'pearson' THEN (SELECT (1 + corr(x, y)) / 2 FROM pairs)
        WHEN 'intersection' THEN (SELECT sum(least(x, y)) / least(sum(x), sum(y)) FROM pairs)
        WHEN 'euclidean' THEN (SELECT 1 - sqrt(sum((x - y) * (x - y)) / 2) FROM pairs)
        WHEN 'manhattan' THEN (SELECT 1 - sum(abs(x - y)) / 2 FROM pairs)
    END
$$;

-- Every picture that has the subject's signature, with its similarity. Callers narrow it down by `picture`.
CREATE OR REPLACE FUNCTION picsearch._look_scores(s picsearch.subject)
RETURNS TABLE (picture integer, score double precision) LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._code_scores(s.look) WHERE s.signature = 'code'
    UNION ALL
    SELECT picture, picsearch._hash_similarity(hash16, s.hash16) FROM picsearch.images
    WHERE s.signature = 'hash16' AND hash16 IS NOT NULL
    UNION ALL
    SELECT picture, (SELECT * FROM picsearch._descriptor_similarity(descriptor, s.descriptor, s.metric))
    FROM picsearch.images
    WHERE s.signature = 'descriptor' AND descriptor IS NOT NULL
    UNION ALL
    SELECT * FROM picsearch._semantic_scores(s) WHERE s.signature = 'semantic'
$$;

-- The pictures that look most like a subject. All that tie for the last place are kept, so that their keys can decide.
CREATE OR REPLACE FUNCTION picsearch._lookalikes(
    s picsearch.subject, among integer[], predicate picsearch.predicate, wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF s.signature = 'code' THEN
        RETURN ARRAY(SELECT picture FROM unnest(picsearch._nearest(s.look, among, predicate, wanted)));
    END IF;
    RETURN ARRAY(
        SELECT picture FROM (
            SELECT * FROM picsearch._look_scores(s) WHERE among IS NOT NULL AND picture = ANY (among)
            UNION ALL
            SELECT * FROM picsearch._look_scores(s) WHERE among IS NULL
            ORDER BY score DESC) scanned
        WHERE EXISTS (SELECT FROM picsearch._passing(picture, predicate))
        ORDER BY score DESC FETCH FIRST (wanted) ROWS WITH TIES);
END $$;

-- A picture's stored list by look, unless its code has changed since.
CREATE OR REPLACE FUNCTION picsearch._look_list(s picsearch.subject) RETURNS SETOF picsearch.look_lists
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.look_lists
    WHERE s.signature = 'code' AND (run, picture, space, version) = (s.run, s.picture, s.space, s.version)
        AND NOT EXISTS (SELECT FROM picsearch.changes WHERE picture = s.picture AND run IS NULL AND kind = 'look')
$$;

-- Whether a space has a picture to compare with, other than this one.
CREATE OR REPLACE FUNCTION picsearch._has_others(in_space text, in_version integer, own integer)
RETURNS TABLE (has boolean) LANGUAGE sql STABLE AS $$
    SELECT true FROM picsearch.codes WHERE (space, version) = (in_space, in_version) AND picture IS DISTINCT FROM own
    ORDER BY cell LIMIT 1
$$;

-- A subject with its signature: a stored picture's, or that in `look`, which is what Python's encode() gives.
CREATE OR REPLACE FUNCTION picsearch._with_look(s picsearch.subject, look jsonb) RETURNS picsearch.subject
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF s.signature IN ('code', 'semantic') THEN
        IF look IS NULL THEN
            s.look := picsearch._as_look((
                SELECT c FROM picsearch.codes c, picsearch._has_others(space, version, picture)
                WHERE picture = s.picture
                -- After a rollback, the live run's classes may be older than the newest projection.
                ORDER BY picsearch._space_order(space), s.signature = 'semantic' AND version > s.run, version DESC
                LIMIT 1));
        ELSE
            s.look := (
                SELECT l FROM jsonb_array_elements(look -> 'codes') given, picsearch._given_look(given) l,
                    picsearch._has_others(space, version, NULL)
                ORDER BY picsearch._space_order(space) LIMIT 1);
        END IF;
        s.space := (s.look).space;
        s.version := (s.look).version;
        s.code := (s.look).code;
    ELSE
        SELECT i.hash16, i.descriptor INTO s.hash16, s.descriptor FROM (
            SELECT * FROM picsearch.images WHERE picture = s.picture
            UNION ALL SELECT * FROM jsonb_populate_record(NULL::picsearch.images, look) WHERE look IS NOT NULL) i;
    END IF;
    RETURN s;
END $$;
