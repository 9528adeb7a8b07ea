-- What the matches of a query have in common.

CREATE OR REPLACE FUNCTION picsearch.facets(
    query text DEFAULT '', max_hits integer DEFAULT 20, filter jsonb DEFAULT NULL, attribute text DEFAULT NULL)
RETURNS TABLE (tag text, count integer, matches integer, sampled boolean) LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._facets(query, max_hits, filter, attribute) facet WHERE facet.tag IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.facets IS
    'The most used tags, or values of an attribute, among the literal matches of a query, or among all pictures. '
    'Past 5000 matches the counts are estimated from a sample';
