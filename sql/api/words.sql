-- What a search box needs beside search.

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
