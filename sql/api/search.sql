-- Keyword search.

CREATE OR REPLACE FUNCTION picsearch.search_page(
    query text, "like" text[] DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code',
    expand boolean DEFAULT true, max_hits integer DEFAULT 20, cutoff text DEFAULT 'auto',
    filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', cursor text DEFAULT NULL, unlike text[] DEFAULT NULL,
    look jsonb DEFAULT NULL, sort text DEFAULT NULL, collapse text DEFAULT NULL, encoded jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text, corrected text, dropped text[], unknown text[],
               unencoded text)
LANGUAGE sql STABLE AS $$
    SELECT *, (SELECT picsearch._unencoded(query COLLATE "default") WHERE expand AND encoded IS NULL AND sort IS NULL)
    FROM picsearch._list(
        ('search', coalesce(query, ''), expand, "like", unlike, NULL, look, by, signature, metric, cutoff, filter, sort,
         collapse, encoded), $10 COLLATE "default", max_hits)
$$;
COMMENT ON FUNCTION picsearch.search_page IS
    'As search, with what was corrected, dropped, unknown or unencoded. An empty page is one row with no key';

CREATE OR REPLACE FUNCTION picsearch.search(
    query text, "like" text DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code',
    expand boolean DEFAULT true, max_hits integer DEFAULT 20, cutoff anycompatible DEFAULT 'auto'::text,
    filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', cursor text DEFAULT NULL, unlike text[] DEFAULT NULL,
    look jsonb DEFAULT NULL, sort text DEFAULT NULL, collapse text DEFAULT NULL, encoded jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT key, score, title, attributes, reason, via, threshold, hit.cursor FROM picsearch.search_page(
        query, array_remove(ARRAY["like"], NULL), by, signature, expand, max_hits, cutoff::text, filter, metric, $10,
        unlike, look, sort, collapse, encoded) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.search(
    text, text, text, text, boolean, integer, anycompatible, jsonb, text, text, text[], jsonb, text, text, jsonb)
    IS 'The pictures that match a query, best first; with "like", re-ranked against that picture';

CREATE OR REPLACE FUNCTION picsearch.search(
    query text, "like" text[], by text DEFAULT 'both', signature text DEFAULT 'code',
    expand boolean DEFAULT true, max_hits integer DEFAULT 20, cutoff anycompatible DEFAULT 'auto'::text,
    filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', cursor text DEFAULT NULL, unlike text[] DEFAULT NULL,
    look jsonb DEFAULT NULL, sort text DEFAULT NULL, collapse text DEFAULT NULL, encoded jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT key, score, title, attributes, reason, via, threshold, hit.cursor FROM picsearch.search_page(
        query, "like", by, signature, expand, max_hits, cutoff::text, filter, metric, $10,
        unlike, look, sort, collapse, encoded) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.search(
    text, text[], text, text, boolean, integer, anycompatible, jsonb, text, text, text[], jsonb, text, text, jsonb)
    IS 'The pictures that match a query, re-ranked against several pictures';

-- The planner inlines this, so it can be joined. An unselected score is not worked out.
CREATE OR REPLACE FUNCTION picsearch.matches(query text, filter jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision) LANGUAGE sql STABLE AS $$
    SELECT d.key, d.score
    FROM (SELECT picsearch._parse(query COLLATE "default"), picsearch._compile_filter(filter) OFFSET 0) _ (q, predicate)
    CROSS JOIN picsearch._matches(q) d
    WHERE filter IS NULL OR EXISTS (SELECT FROM picsearch._passing(d.picture, predicate) OFFSET 0)
$$;
COMMENT ON FUNCTION picsearch.matches IS 'All the literal matches of a query, in no order, to join with other tables';
