-- Looking through a collection without a query.

CREATE OR REPLACE FUNCTION picsearch._browse_page(predicate picsearch.predicate, after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    PERFORM picsearch._check_limit(wanted);
    RETURN ARRAY(
        SELECT (id, key, 0, 'all', NULL)::picsearch.ranked FROM picsearch.pictures
        WHERE (after.key IS NULL OR key > after.key) AND (predicate IS NULL OR picsearch._passes(pictures, predicate))
        ORDER BY key LIMIT wanted);
END $$;
