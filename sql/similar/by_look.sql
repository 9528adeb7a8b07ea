-- Similarity by look, for each signature. All scores lie in [0, 1].

CREATE OR REPLACE FUNCTION picsearch._code_similarity(a bit, b bit) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT 1 - bit_count(a # b)::double precision / 512
$$;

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
    SELECT picture, picsearch._code_similarity(code, s.code) FROM picsearch.codes
    WHERE s.signature = 'code' AND space = s.space AND version = s.version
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

-- The pictures that look most like a subject. Codes over the whole collection are read from the nearest cells, and
-- everything else is scanned. All that tie for the last place are kept, so that their keys can decide.
CREATE OR REPLACE FUNCTION picsearch._lookalikes(s picsearch.subject, among integer[], predicate picsearch.predicate, wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- A sort that must keep ties cannot drop rows as it goes. Codes seldom tie, so a margin serves for them.
    sorted CONSTANT integer := CASE WHEN s.signature = 'code' AND predicate IS NULL THEN wanted + 100 END;
    probed integer[];
BEGIN
    IF among IS NULL AND s.signature = 'code' THEN
        probed := picsearch._nearest_cells(s.space, s.version, s.code, (1 + wanted / 1000) * (
            SELECT probes FROM picsearch.projections WHERE space = s.space AND version = s.version));
    END IF;
    RETURN ARRAY(
        SELECT picture FROM (
            SELECT picture, picsearch._code_similarity(code, s.code) AS score FROM picsearch.codes
            WHERE probed IS NOT NULL AND space = s.space AND version = s.version AND cell = ANY (probed)
            UNION ALL
            SELECT * FROM picsearch._look_scores(s) WHERE among IS NOT NULL AND picture = ANY (among)
            UNION ALL
            SELECT * FROM picsearch._look_scores(s) WHERE among IS NULL AND probed IS NULL
            ORDER BY score DESC, picture LIMIT sorted) nearest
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

-- A subject with its signature: a stored picture's, or that in `look`, which is
-- {hash16, descriptor, codes: [{space, version, code}]}.
CREATE OR REPLACE FUNCTION picsearch._with_look(s picsearch.subject, look jsonb) RETURNS picsearch.subject
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF s.signature IN ('code', 'semantic') THEN
        -- Embeddings come before features, if another picture has one to compare with.
        SELECT c.space, c.version, c.code INTO s.space, s.version, s.code FROM (
            SELECT * FROM picsearch.codes WHERE picture = s.picture
            UNION ALL SELECT * FROM jsonb_populate_recordset(NULL::picsearch.codes, look -> 'codes')) c
        WHERE (SELECT true FROM picsearch.codes other WHERE (other.space, other.version) = (c.space, c.version)
                   AND other.picture IS DISTINCT FROM s.picture ORDER BY other.cell LIMIT 1)
        -- After a rollback, the live run's classes may be older than the newest projection.
        ORDER BY c.space = 'features', c.space, s.signature = 'semantic' AND c.version > s.run, c.version DESC LIMIT 1;
    ELSE
        SELECT i.hash16, i.descriptor INTO s.hash16, s.descriptor FROM (
            SELECT * FROM picsearch.images WHERE picture = s.picture
            UNION ALL SELECT * FROM jsonb_populate_record(NULL::picsearch.images, look) WHERE look IS NOT NULL) i;
    END IF;
    RETURN s;
END $$;
