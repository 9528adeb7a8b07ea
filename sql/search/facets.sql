-- What the matches of a query have in common.

-- The values of an attribute among some pictures, with how many have each. Each item of a list is a value.
CREATE OR REPLACE FUNCTION picsearch._values_among(ids integer[], attribute text)
RETURNS TABLE (value text, pictures bigint) LANGUAGE sql STABLE AS $$
    SELECT (item #>> '{}') COLLATE "C", count(DISTINCT p.id)
    FROM picsearch.pictures p, jsonb_path_query(p.attributes -> attribute, '$[*]') item
    WHERE p.id = ANY (ids) AND item <> 'null' GROUP BY 1 ORDER BY 2 DESC, 1
$$;

-- With nothing to count, there is one row with no tag, which still tells the number of matches.
CREATE OR REPLACE FUNCTION picsearch._facets(query text, max_hits integer, filter jsonb, attribute text)
RETURNS TABLE (tag text, count integer, matches integer, sampled boolean)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    ids integer[];
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    ids := CASE WHEN picsearch.fold(query) <> '' THEN picsearch._all_matches(query, predicate)
                ELSE picsearch._all_passing(predicate) END;
    matches := cardinality(ids);
    sampled := matches > 5000;
    IF sampled THEN
        ids := picsearch._even_sample(ids, 2500);  -- a share's standard error is then at most one point
    END IF;
    RETURN QUERY
    SELECT best.tag, round(best.pictures * matches / cardinality(ids))::integer, matches, sampled
    FROM (SELECT) one LEFT JOIN (
        SELECT t.tag, t.pictures FROM picsearch._tags_among(ids, max_hits) t WHERE attribute IS NULL
        UNION ALL SELECT * FROM picsearch._values_among(ids, attribute) WHERE attribute IS NOT NULL
        LIMIT max_hits) best ON true;
END $$;
