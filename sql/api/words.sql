-- What a search box needs beside search.

CREATE OR REPLACE FUNCTION picsearch.suggest(prefix text, max_hits integer DEFAULT 10, filter jsonb DEFAULT NULL)
RETURNS TABLE (tag text, count integer)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    longest CONSTANT integer := 300;  -- characters: more than any tag
    typed CONSTANT text COLLATE "default" := left(coalesce(prefix, ''), longest);
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    RETURN QUERY
    WITH tags AS (SELECT * FROM picsearch._completing_tags(picsearch.fold(typed), predicate, passing_ids, max_hits))
    SELECT tags.tag, pictures::integer FROM tags
    UNION ALL (
        SELECT completed, pictures::integer FROM picsearch._completing_words(typed, predicate, passing_ids, max_hits)
        WHERE picsearch.fold(completed) NOT IN (SELECT folded FROM tags) ORDER BY pictures DESC, completed COLLATE "C")
    LIMIT max_hits;
END $$;
COMMENT ON FUNCTION picsearch.suggest IS
    'The tags that a text begins, or begins a word of, most used first; then the text with its last word completed';

CREATE OR REPLACE FUNCTION picsearch.did_you_mean(query text, filter jsonb DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    q CONSTANT picsearch.query := picsearch._parse(query COLLATE "default");
BEGIN
    RETURN picsearch._corrected(picsearch._with_use(q, predicate, passing_ids),
        EXISTS (SELECT FROM picsearch._containing(q.match, predicate, passing_ids)), predicate, passing_ids);
END $$;
COMMENT ON FUNCTION picsearch.did_you_mean IS 'The query with its slips corrected, or null if it seems to have none';
