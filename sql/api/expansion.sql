-- What a keyword leads to.

CREATE OR REPLACE FUNCTION picsearch.expand(
    keyword text, max_hits integer DEFAULT 20, filter jsonb DEFAULT NULL, "from" text DEFAULT NULL)
RETURNS TABLE (tag text, score double precision, source text)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    sources CONSTANT text[] COLLATE "default" := '{hyponym, hypernym, tags, look}';
    only_source CONSTANT text COLLATE "default" := "from";
    word CONSTANT text COLLATE "default" := picsearch._keyword(keyword COLLATE "default");
BEGIN
    PERFORM picsearch._check_limit(max_hits),
        picsearch._check_choice('source', coalesce(only_source, 'tags'), VARIADIC sources);
    RETURN QUERY
    SELECT * FROM picsearch._related_words(word, only_source, picsearch._compile_filter(filter)) w
    ORDER BY w.score DESC, array_position(sources, w.source), w.name COLLATE "C" LIMIT max_hits;
END $$;
COMMENT ON FUNCTION picsearch.expand IS
    'The tags that a keyword leads to, best first, each with its source: look, tags, hypernym or hyponym';
