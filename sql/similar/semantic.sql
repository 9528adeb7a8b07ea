-- Semantic signatures. A picture's signature for a keyword is its score for each of the keyword's reference classes.

-- The cosine of a code with a class's prototype, both taken as vectors of 1 and -1.
CREATE OR REPLACE FUNCTION picsearch._class_score(code bit, prototype bit) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT 1 - bit_count(code # prototype)::double precision / 256
$$;

-- Every picture that has a code like the subject's, with the cosine of their signatures, mapped into [0, 1].
CREATE OR REPLACE FUNCTION picsearch._semantic_scores(s picsearch.subject)
RETURNS TABLE (picture integer, score double precision) LANGUAGE sql STABLE AS $$
    SELECT c.picture, (
        SELECT (1 + coalesce(sum(x * y) / nullif(sqrt(sum(x * x) * sum(y * y)), 0), 0)) / 2 FROM (
            SELECT picsearch._class_score(s.code, prototype) AS x, picsearch._class_score(c.code, prototype) AS y
            FROM (SELECT unnest(ARRAY(
                SELECT prototype FROM picsearch.reference_classes r
                WHERE (r.run, r.keyword, r.space) = (s.run, s.keyword, s.space))) AS prototype) classes
            OFFSET 0) signatures)
    FROM picsearch.codes c WHERE c.space = s.space AND c.version = s.version
$$;
