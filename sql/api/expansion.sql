-- What a keyword leads to.

CREATE OR REPLACE FUNCTION picsearch.expand(
    keyword text, max_hits integer DEFAULT 20, filter jsonb DEFAULT NULL, "from" text DEFAULT NULL)
RETURNS TABLE (tag text, score double precision, source text)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    sources CONSTANT text[] := '{hyponym, hypernym, tags, look}';
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    word CONSTANT text := picsearch._keyword(keyword);
    best CONSTANT text := picsearch._best_tag(word, predicate, passing_ids);
BEGIN
    PERFORM picsearch._check_limit(max_hits),
        picsearch._check_choice('source', coalesce("from", 'tags'), VARIADIC sources);
    RETURN QUERY
    WITH every AS (
        SELECT t.folded, t.name, e.score, e.source, (l.name = t.name) IS TRUE AS usual
        FROM picsearch._expansions(word, best, predicate, passing_ids) e JOIN picsearch.terms t ON t.id = e.id
        LEFT JOIN picsearch.tag_lists l ON l.run = (SELECT picsearch._live()) AND l.tag = t.folded
        WHERE picsearch._in_use(ARRAY[t.id], predicate, passing_ids)
        UNION ALL  -- a broader word that is no picture's tag still finds its hyponyms
        SELECT picsearch.fold(h.name), h.name COLLATE "C", 0.25 / sqrt(h.distance), 'hypernym', NULL
        FROM picsearch._hypernyms(word, predicate, passing_ids) h
        WHERE (h.own OR predicate IS NULL) AND NOT picsearch._in_use(h.terms, predicate, passing_ids)
    ), each AS (
        -- What a thesaurus says of a tag counts before what was seen of it.
        SELECT DISTINCT ON (e.folded) e.name, max(e.score) OVER (PARTITION BY e.folded) AS score, e.source FROM every e
        WHERE e.source = coalesce("from", e.source) AND e.folded <> word AND e.folded IS DISTINCT FROM best
        ORDER BY e.folded, e.source IN ('tags', 'look'), e.score DESC, e.source, e.usual DESC, e.name)
    SELECT e.name COLLATE "default", e.score, e.source COLLATE "default" FROM each e
    ORDER BY e.score DESC, array_position(sources, e.source COLLATE "default"), e.name LIMIT max_hits;
END $$;
COMMENT ON FUNCTION picsearch.expand IS
    'The tags that a keyword leads to, best first, each with its source: look, tags, hypernym or hyponym';
