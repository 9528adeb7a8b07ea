-- What a search box needs beside search.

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

CREATE OR REPLACE FUNCTION picsearch.suggest(prefix text, max_hits integer DEFAULT 10, filter jsonb DEFAULT NULL)
RETURNS TABLE (tag text, count integer)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    terms integer[];
    bound integer;
    passing_ids integer[];
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    prefix := picsearch.fold(left(coalesce(prefix, ''), 300));  -- already longer than any tag
    -- A short prefix has so many links that listing the pictures that pass is quicker than testing each link.
    IF predicate IS NOT NULL AND length(prefix) < 3 THEN
        passing_ids := picsearch._all_passing(predicate);
        IF cardinality(passing_ids) <= 3000 THEN
            RETURN QUERY
            SELECT t.tag, t.pictures::integer FROM picsearch._tags_among(passing_ids) t
            WHERE picsearch._starts(t.folded, picsearch._words(t.folded), prefix, (SELECT picsearch._words(prefix)))
            LIMIT max_hits;
            RETURN;
        END IF;
    END IF;
    passing_ids := coalesce(passing_ids, picsearch._passing_ids(predicate));

    -- A few spare leaders allow for ties and removals. A filter lowers the counts, so it needs all of them.
    SELECT * INTO terms, bound
    FROM picsearch._leading_completions(prefix, max_hits, CASE WHEN predicate IS NULL THEN 3 END);
    RETURN QUERY
    WITH best AS (SELECT * FROM picsearch._tag_counts(terms, predicate, passing_ids, NULL) LIMIT max_hits)
    SELECT best.tag, best.pictures::integer FROM best
    WHERE (SELECT count(*) FROM best WHERE pictures > bound) = max_hits;
    IF NOT FOUND THEN
        terms := picsearch._completions(prefix);
        RETURN QUERY
        SELECT t.tag, t.pictures::integer FROM picsearch._tag_counts(terms, predicate, passing_ids, NULL) t LIMIT max_hits;
    END IF;
END $$;
COMMENT ON FUNCTION picsearch.suggest IS 'The tags that start with a prefix, or have a word that does, most used first';

CREATE OR REPLACE FUNCTION picsearch.did_you_mean(query text, filter jsonb DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    mended text := '';
    piece text[];
BEGIN
    PERFORM picsearch._parse_as_tag(query), count(*) FROM picsearch._tokens(query);  -- they refuse too long a query
    query := normalize(query);
    -- A piece is an exclusion, a word, or a character between words.
    FOR piece IN SELECT regexp_matches(query COLLATE "und-x-icu",
        E'((?<!\\S)-(?:["“„][^"“”]*["“”]?|[^\\s"]+))|([^[:space:][:punct:]$+<=>^`|~]+)|(.)', 'g')
    LOOP
        mended := mended || coalesce(
            piece[1], piece[3], picsearch._correction(picsearch.fold(piece[2]), predicate, passing_ids), piece[2]);
    END LOOP;
    RETURN nullif(mended, query);
END $$;
COMMENT ON FUNCTION picsearch.did_you_mean IS
    'The query with each word that matches nothing replaced by the nearest, most used word that does. Null if none is';
