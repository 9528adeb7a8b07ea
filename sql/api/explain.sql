-- Why two pictures are similar.

CREATE OR REPLACE FUNCTION picsearch.explain(picture text, other text, filter jsonb DEFAULT NULL)
RETURNS TABLE (kind text, score double precision, tag text, other_tag text)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    p CONSTANT picsearch.pictures := picsearch._picture(picture, predicate);
    q CONSTANT picsearch.pictures := picsearch._picture(other, predicate);
    s CONSTANT picsearch.subject :=
        picsearch._with_weights(picsearch._subject(picture, NULL, NULL, 'both', 'code', 'cosine'));
    its_terms CONSTANT integer[] := picsearch._scoring_terms(s, q.terms, q.sizes);
    -- The stored score where there is one: a classic run's kernel only comes close to it.
    by_tags CONSTANT double precision := coalesce(
        (SELECT l.scores[array_position(l.neighbours, q.id)]
         FROM picsearch._tag_list(s.run, p.id) l, picsearch._tag_list(s.run, q.id)),
        (SELECT t.score FROM picsearch._tag_score(s, q.id, q.terms, q.sizes) t));
BEGIN
    RETURN QUERY
    SELECT CASE WHEN a.folded = b.folded THEN 'shared' ELSE 'similar' END, by_tags * k.weight / sum(k.weight) OVER (),
           a.name::text COLLATE "default", b.name::text COLLATE "default"
    FROM picsearch._kernel(s.run, s.tags) k
    JOIN picsearch.terms a ON a.id = ANY (p.terms[:p.sizes[1]]) AND a.folded = k.tag
    JOIN picsearch.terms b ON b.id = k.term
    WHERE k.term = ANY (its_terms) AND k.weight > 0
    ORDER BY k.weight DESC, a.name, b.name;
    RETURN QUERY
    SELECT 'features', picsearch._code_similarity(c.code, second.code), NULL::text, NULL::text
    FROM picsearch._second_look(s) second JOIN picsearch.codes c USING (space, version)
    WHERE c.picture = q.id AND EXISTS (SELECT FROM picsearch._look_scores(s) l WHERE l.picture = q.id);
    RETURN QUERY SELECT 'look', l.score, NULL::text, NULL::text FROM picsearch._look_scores(s) l WHERE l.picture = q.id;
END $$;
COMMENT ON FUNCTION picsearch.explain IS
    'The shared and the similar tags of two pictures, each with its part of their score by tags, '
    'and then their scores by look';
