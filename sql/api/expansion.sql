-- What a keyword leads to.

CREATE OR REPLACE FUNCTION picsearch.expand(
    keyword text, max_hits integer DEFAULT 20, filter jsonb DEFAULT NULL, "from" text DEFAULT NULL)
RETURNS TABLE (tag text, score double precision, source text)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    sources CONSTANT text[] COLLATE "default" := '{hyponym, hypernym, tags, look}';
    only_source CONSTANT text COLLATE "default" := "from";
    word CONSTANT text COLLATE "default" := picsearch._keyword(keyword COLLATE "default");
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    best CONSTANT text COLLATE "default" := picsearch._best_tag(word, predicate, passing_ids);
BEGIN
    PERFORM picsearch._check_limit(max_hits),
        picsearch._check_choice('source', coalesce(only_source, 'tags'), VARIADIC sources);
    RETURN QUERY
    SELECT shown COLLATE "default", each.score, each.source FROM (
        -- What a thesaurus says of a tag counts before what was seen of it.
        SELECT w.folded, min(w.name) AS name, max(w.score) AS score, (array_agg(
            w.source ORDER BY w.source IN ('tags', 'look'), w.score DESC, w.source))[1] COLLATE "default" AS source
        FROM picsearch._related_words(word, best, predicate, passing_ids) w
        WHERE w.source = coalesce(only_source, w.source) AND w.folded NOT IN (word, coalesce(best, word))
        GROUP BY w.folded ORDER BY 3 DESC, w.folded COLLATE "C" OFFSET 0
    ) each, LATERAL (
        SELECT coalesce(picsearch._spelled(each.folded, predicate, passing_ids), each.name) OFFSET 0) _ (shown)
    WHERE shown IS NOT NULL LIMIT max_hits;
END $$;
COMMENT ON FUNCTION picsearch.expand IS
    'The tags that a keyword leads to, best first, each with its source: look, tags, hypernym or hyponym';
