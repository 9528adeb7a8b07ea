-- Semantic signatures. A picture's signature for a keyword is its score for each of the keyword's reference classes.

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
