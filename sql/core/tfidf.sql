-- TF-IDF, as the view tfidf shows it.

-- The weight of a link from a picture with `size` tags to a tag that `uses` of the `pictures` have.
CREATE OR REPLACE FUNCTION picsearch._tfidf(size integer, uses bigint, pictures bigint)
RETURNS TABLE (tf double precision, idf double precision, tfidf double precision)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT tf, idf, tf * idf
    FROM (SELECT 1 / size::double precision, ln(pictures::double precision / nullif(uses, 0))) factors (tf, idf)
$$;

-- Some pictures' weights, scaled to unit length, with one term for all spellings of a tag. The counts are a run's
-- where it has them, since counting a common tag anew would read a good part of the collection.
CREATE OR REPLACE FUNCTION picsearch._tfidf_vectors(in_run integer, ids integer[])
RETURNS TABLE (picture integer, term integer, weight double precision) LANGUAGE plpgsql STABLE AS $$
DECLARE
    total CONSTANT bigint := coalesce(
        (SELECT nullif((counts -> 'pictures')::bigint, 0) FROM picsearch.run_log WHERE id = in_run),
        picsearch._count_pictures());
BEGIN
    RETURN QUERY
    WITH used AS (
        SELECT own.term, array_agg(p.id) AS pictures, array_agg(cardinality(p.terms)) AS sizes
        FROM picsearch.pictures p, unnest(p.terms) own (term) WHERE p.id = ANY (ids) GROUP BY own.term)
    SELECT link.picture, spellings[1],
           coalesce(tfidf / nullif(sqrt(sum(tfidf * tfidf) OVER (PARTITION BY link.picture)), 0), 0)
    FROM used, LATERAL (SELECT folded FROM picsearch.terms WHERE id = used.term OFFSET 0) t,
         picsearch._tag_terms(t.folded) spellings, picsearch._tag_uses(t.folded, spellings) uses,
         unnest(used.pictures, used.sizes) link (picture, size),
         picsearch._tfidf(link.size, least(uses, total), total);
END $$;
