-- Counting the matches of a query, and what they have in common.

CREATE OR REPLACE FUNCTION picsearch.count(query text DEFAULT '', filter jsonb DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
BEGIN
    RETURN CASE WHEN picsearch.fold(query COLLATE "default") <> ''
        THEN cardinality(picsearch._all_matches(query COLLATE "default", predicate))
        ELSE picsearch._count_passing(predicate) END;
END $$;
COMMENT ON FUNCTION picsearch.count IS 'The exact number of a query''s literal matches, or of all pictures that pass';

-- The sorted ids of the pictures that facets count: the literal matches, or the whole list that some examples give.
CREATE OR REPLACE FUNCTION picsearch._counted(r picsearch.request) RETURNS integer[]
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    r.kind := CASE WHEN picsearch.fold(r.query) <> '' THEN 'search' ELSE 'similar' END;
    RETURN CASE
        WHEN picsearch._has_examples(r) THEN ARRAY(
            SELECT (SELECT id FROM picsearch.pictures p WHERE p.key = hit.key)
            FROM picsearch._list(r, NULL, picsearch._max_hits()) hit WHERE key IS NOT NULL ORDER BY 1)
        WHEN r.kind = 'search' THEN picsearch._all_matches(r.query, picsearch._compile_filter(r.filter))
        ELSE picsearch._all_passing(picsearch._compile_filter(r.filter)) END;
END $$;

CREATE OR REPLACE FUNCTION picsearch.facets(
    query text DEFAULT '', max_hits integer DEFAULT 20, filter jsonb DEFAULT NULL, attribute text DEFAULT NULL,
    attributes text[] DEFAULT NULL, ranges jsonb DEFAULT NULL, exact boolean DEFAULT false,
    "like" text[] DEFAULT NULL, unlike text[] DEFAULT NULL, look jsonb DEFAULT NULL, by text DEFAULT 'both',
    signature text DEFAULT 'code', metric text DEFAULT 'cosine', cutoff text DEFAULT 'auto',
    encoded jsonb DEFAULT NULL)
RETURNS TABLE (tag text, count integer, matches integer, sampled boolean, attribute text, filter jsonb, unencoded text)
LANGUAGE sql STABLE AS $$
    SELECT *, (SELECT picsearch._unencoded(query COLLATE "default")
               WHERE encoded IS NULL AND ("like" IS NOT NULL OR look IS NOT NULL))
    FROM picsearch._facets(
        picsearch._counted(
            (NULL, query, true, "like", unlike, NULL, look, by, signature, metric, cutoff, $3, NULL, NULL, encoded)),
        coalesce(attributes, ARRAY[coalesce($4, '$tag')]) COLLATE "default", ranges, exact IS TRUE, max_hits) facet
    WHERE facet.label IS NOT NULL OR attributes IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.facets IS
    'The most used tags, or the values or ranges of attributes, among the literal matches of a query, or among all '
    'pictures. Past 5000 matches the counts are estimated from a sample, unless they must be exact';
