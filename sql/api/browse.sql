-- Looking through a collection without a query.

CREATE OR REPLACE FUNCTION picsearch.browse(
    max_hits integer DEFAULT 20, filter jsonb DEFAULT NULL, cursor text DEFAULT NULL, sort text DEFAULT NULL,
    collapse text DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT key, score, title, attributes, reason, via, threshold, hit.cursor FROM picsearch._list(
        ('browse', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, filter, sort, collapse, NULL),
        $3 COLLATE "default", max_hits) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.browse IS 'All pictures, a page at a time, in the order of an attribute or of their keys';
