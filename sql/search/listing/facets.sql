-- What some pictures have in common. Each count comes with the filter that passes just those that it counts.

CREATE OR REPLACE FUNCTION picsearch._tag_facets(ids integer[], wanted integer)
RETURNS SETOF picsearch.facet LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT t.tag COLLATE "default", t.pictures::bigint, jsonb_build_object('$tag', t.tag)
    FROM picsearch._tags_among(ids, wanted) t LIMIT wanted;
END $$;

-- How many of some sorted pictures pass a filter. Whichever are fewer, they or those that pass, are gone through.
CREATE OR REPLACE FUNCTION picsearch._count_among(ids integer[], filter jsonb) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
BEGIN
    IF cardinality(ids) <= picsearch._most_counted() AND picsearch._passing_ids(predicate) IS NULL THEN
        RETURN cardinality(picsearch._tested(ids, predicate));
    END IF;
    RETURN (SELECT count(*) FROM unnest(picsearch._all_passing(predicate)) id WHERE picsearch._holds(ids, id));
END $$;

-- Each item of a list is a value. The pictures are first counted by their whole attribute, of which there are few.
CREATE OR REPLACE FUNCTION picsearch._value_facets(ids integer[], attributes jsonb[], name text, wanted integer)
RETURNS SETOF picsearch.facet LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    WITH wholes AS (SELECT each -> name AS whole, count(*) AS pictures FROM unnest(attributes) each GROUP BY 1),
    best AS (
        SELECT value, sum(pictures)::bigint AS pictures, jsonb_build_object(name, value) AS filter
        FROM wholes, LATERAL (
            SELECT DISTINCT CASE jsonb_typeof(item) WHEN 'number' THEN trim_scale(item::numeric)::text
                                                    ELSE item #>> '{}' END COLLATE "C"
            FROM jsonb_path_query(whole, '$[*]') item WHERE picsearch._is_plain(item)) items (value)
        GROUP BY value ORDER BY 2 DESC, value LIMIT wanted)
    -- A date also passes the times of its day, and a time the same instant in other zones.
    SELECT value COLLATE "default",
           CASE WHEN picsearch._instant(value) IS NULL THEN pictures ELSE picsearch._count_among(ids, filter) END,
           filter
    FROM best ORDER BY 2 DESC, best.value;
END $$;

-- The ranges that some rising edges make, each from its edge to below the next.
CREATE OR REPLACE FUNCTION picsearch._range_facets(ids integer[], name text, edges jsonb)
RETURNS SETOF picsearch.facet LANGUAGE plpgsql STABLE AS $$
DECLARE
    low jsonb;
    high jsonb;
    facet picsearch.facet;
BEGIN
    IF jsonb_typeof(edges) <> 'array' OR jsonb_array_length(edges) NOT BETWEEN 1 AND picsearch._max_conditions() THEN
        PERFORM picsearch._refuse(format('The ranges of %s are a list of 1 to %s numbers or dates, such as [10, 50].',
                                         to_json(name), picsearch._max_conditions()));
    END IF;
    FOR place IN 0..jsonb_array_length(edges) LOOP
        low := high;
        high := edges -> place;
        IF picsearch._sortable(low) >= picsearch._sortable(high) COLLATE "C" OR high = 'null' THEN
            PERFORM picsearch._refuse(format('The ranges of %s must rise. Sort their edges.', to_json(name)));
        END IF;
        facet.label := concat(low #>> '{}', '..', high #>> '{}');
        facet.filter := jsonb_build_object(name, jsonb_strip_nulls(jsonb_build_object('min', low, 'below', high)));
        facet.pictures := picsearch._count_among(ids, facet.filter);
        RETURN NEXT facet;
    END LOOP;
END $$;

-- The facets of some sorted pictures, by attributes or by $tag. One with nothing to count has a row with no label.
-- `ranges` is a list of edges for all the attributes, or an object with a list for some.
CREATE OR REPLACE FUNCTION picsearch._facets(ids integer[], names text[], ranges jsonb, exact boolean, wanted integer)
RETURNS TABLE (label text, count integer, matches integer, sampled boolean, name text, filter jsonb)
LANGUAGE plpgsql STABLE
SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET work_mem = '64MB' AS $$
DECLARE
    attributes jsonb[];
    edges jsonb;
    facets picsearch.facet[];
BEGIN
    PERFORM picsearch._check_limit(wanted);
    IF cardinality(names) > picsearch._max_conditions() OR array_position(names, NULL) IS NOT NULL THEN
        PERFORM picsearch._refuse(format('Facets take up to %s names of attributes.', picsearch._max_conditions()));
    END IF;
    matches := cardinality(ids);
    sampled := matches > picsearch._most_counted() AND NOT exact;
    IF sampled THEN
        ids := picsearch._even_sample(ids, picsearch._facet_sample());
    END IF;
    FOREACH name IN ARRAY names LOOP
        edges := CASE jsonb_typeof(ranges) WHEN 'object' THEN ranges -> name ELSE ranges END;
        IF name = '$tag' AND (edges IS NULL OR cardinality(names) > 1) THEN
            facets := ARRAY(SELECT picsearch._tag_facets(ids, wanted));
        ELSIF starts_with(name, '$') THEN
            PERFORM picsearch._refuse(format('%s has no ranges or values to count. Name an attribute.', name));
        ELSIF edges IS NOT NULL THEN
            facets := ARRAY(SELECT picsearch._range_facets(ids, name, edges));
        ELSE
            attributes := coalesce(
                attributes, ARRAY(SELECT p.attributes FROM picsearch.pictures p WHERE id = ANY (ids)));
            facets := ARRAY(SELECT picsearch._value_facets(ids, attributes, name, wanted));
        END IF;
        RETURN QUERY
        SELECT f.label, round(f.pictures * matches::numeric / greatest(cardinality(ids), 1))::integer,
               matches, sampled, name, f.filter
        FROM (SELECT) one LEFT JOIN unnest(facets) f ON true;
    END LOOP;
END $$;
