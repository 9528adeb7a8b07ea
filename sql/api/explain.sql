-- Why two pictures are similar.

CREATE OR REPLACE FUNCTION picsearch.explain(picture text, other text, filter jsonb DEFAULT NULL)
RETURNS TABLE (kind text, score double precision, tag text, other_tag text)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    p CONSTANT picsearch.pictures := picsearch._picture(picture, predicate);
    q CONSTANT picsearch.pictures := picsearch._picture(other, predicate);
    s CONSTANT picsearch.subject := picsearch._with_weights(
        picsearch._subject(picsearch._comparison('both', 'code', 'cosine'), picture, NULL, NULL, NULL));
BEGIN
    RETURN QUERY SELECT * FROM picsearch._tag_pairs(s, p, q);
    RETURN QUERY
    SELECT 'neighbours', picsearch._agreement(a.code, b.code), NULL::text, NULL::text
    FROM picsearch._neighbourhood(s.run, p.id) a, picsearch._neighbourhood(s.run, q.id) b WHERE s.mode = 'both';
    RETURN QUERY
    SELECT 'features', picsearch._code_similarity(c.code, second.code), NULL::text, NULL::text
    FROM picsearch._second_look(s) second JOIN picsearch.codes c USING (space, version)
    WHERE c.picture = q.id AND EXISTS (SELECT FROM picsearch._look_scores(s) l WHERE l.picture = q.id);
    RETURN QUERY SELECT 'look', l.score, NULL::text, NULL::text FROM picsearch._look_scores(s) l WHERE l.picture = q.id;
END $$;
COMMENT ON FUNCTION picsearch.explain IS
    'The shared and the similar tags of two pictures, each with its part of their score by tags, '
    'and then their scores by neighbours and by look';
