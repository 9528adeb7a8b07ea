-- Keyword search.

CREATE OR REPLACE FUNCTION picsearch._search(
    query text, likes text[], unlike text[], expand boolean, look jsonb,
    by_what text, signature text, metric text, cutoff text, filter jsonb, cursor text, max_hits integer)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, next_cursor text, corrected text, dropped text[], unknown text[])
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    after CONSTANT picsearch.ranked := picsearch._read_cursor(cursor);
    page record;
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    query := coalesce(query, '');
    IF coalesce(cardinality(likes), 0) + coalesce(cardinality(unlike), 0) = 0 AND look IS NULL THEN
        PERFORM picsearch._check_reranking(by_what, signature, metric, cutoff);
        page := picsearch._search_page(query, expand, cutoff, predicate, after, max_hits);
        RETURN QUERY SELECT *, page.corrected, page.dropped, page.unknown FROM picsearch._hits(page.hits, NULL);
        RETURN;
    END IF;

    RETURN QUERY SELECT *, NULL, NULL::text[], NULL::text[] FROM picsearch._reranked(
        query, likes, unlike, expand, look, by_what, signature, metric, cutoff, predicate, after, max_hits);
END $$;

CREATE OR REPLACE FUNCTION picsearch.search_page(
    query text, "like" text[] DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code',
    expand boolean DEFAULT true, max_hits integer DEFAULT 20, cutoff text DEFAULT 'auto',
    filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', cursor text DEFAULT NULL, unlike text[] DEFAULT NULL,
    look jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text, corrected text, dropped text[], unknown text[])
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._search(
        query COLLATE "default", "like" COLLATE "default", unlike COLLATE "default", expand, look, by COLLATE "default",
        signature COLLATE "default", metric COLLATE "default", cutoff COLLATE "default", filter, $10 COLLATE "default",
        max_hits)
$$;
COMMENT ON FUNCTION picsearch.search_page IS
    'As search, with what was corrected, dropped or unknown. An empty page is one row with no key';

CREATE OR REPLACE FUNCTION picsearch.search(
    query text, "like" text DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code',
    expand boolean DEFAULT true, max_hits integer DEFAULT 20, cutoff anycompatible DEFAULT 'auto'::text,
    filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', cursor text DEFAULT NULL, unlike text[] DEFAULT NULL,
    look jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT key, score, title, attributes, reason, via, threshold, hit.cursor FROM picsearch.search_page(
        query, array_remove(ARRAY["like"], NULL), by, signature, expand, max_hits, cutoff::text, filter, metric, $10,
        unlike, look) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.search(
    text, text, text, text, boolean, integer, anycompatible, jsonb, text, text, text[], jsonb)
    IS 'The pictures that match a query, best first; with "like", re-ranked against that picture';

CREATE OR REPLACE FUNCTION picsearch.search(
    query text, "like" text[], by text DEFAULT 'both', signature text DEFAULT 'code',
    expand boolean DEFAULT true, max_hits integer DEFAULT 20, cutoff anycompatible DEFAULT 'auto'::text,
    filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', cursor text DEFAULT NULL, unlike text[] DEFAULT NULL,
    look jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT key, score, title, attributes, reason, via, threshold, hit.cursor FROM picsearch.search_page(
        query, "like", by, signature, expand, max_hits, cutoff::text, filter, metric, $10, unlike, look) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.search(
    text, text[], text, text, boolean, integer, anycompatible, jsonb, text, text, text[], jsonb)
    IS 'The pictures that match a query, re-ranked against several pictures';
