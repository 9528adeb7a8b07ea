-- Keyword search.

CREATE OR REPLACE FUNCTION picsearch._search(
    query text, like_key text, expand boolean, look jsonb,
    by_what text, signature text, metric text, cutoff text, filter jsonb, cursor text, max_hits integer)
RETURNS SETOF picsearch.hit LANGUAGE plpgsql STABLE
SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    after CONSTANT picsearch.ranked := picsearch._read_cursor(cursor);
    page picsearch.ranked[];
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    query := coalesce(query, '');
    IF like_key IS NULL AND look IS NULL THEN
        IF (by_what, signature, metric, cutoff) IS DISTINCT FROM ('both', 'code', 'cosine', 'auto') THEN
            -- Nothing is re-ranked or cut, but a mistyped option is still refused.
            PERFORM picsearch._threshold(
                cutoff, picsearch._subject(NULL, '{}', NULL, by_what, signature, metric, query), '{}', '{}');
        END IF;
        page := picsearch._search_page(query, expand, predicate, after, max_hits);
        RETURN QUERY SELECT * FROM picsearch._hits(page, NULL);
        RETURN;
    END IF;

    RETURN QUERY SELECT * FROM picsearch._reranked(
        query, like_key, expand, look, by_what, signature, metric, cutoff, predicate, after, max_hits);
END $$;

CREATE OR REPLACE FUNCTION picsearch.search(
    query text, "like" text DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code',
    expand boolean DEFAULT true, max_hits integer DEFAULT 20, cutoff anycompatible DEFAULT 'auto'::text,
    filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', cursor text DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._search(
        query, "like", expand, NULL, by, signature, metric, cutoff::text, filter, $10, max_hits) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.search IS
    'The pictures that match a query, best first; with "like", re-ranked against that picture';
