-- Looking through a collection without a query.

CREATE OR REPLACE FUNCTION picsearch.browse(
    max_hits integer DEFAULT 20, filter jsonb DEFAULT NULL, cursor text DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._hits(
        picsearch._browse_page(picsearch._compile_filter(filter), picsearch._read_cursor($3), max_hits), NULL) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.browse IS 'All pictures, a page at a time, in the order of their keys';
