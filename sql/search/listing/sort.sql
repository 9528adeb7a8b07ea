-- Pictures in the order of an attribute, ties by key. Those without a value come last. With no attribute, all do.

-- A cursor of a sorted list holds the value and the key of the last hit seen.
CREATE OR REPLACE FUNCTION picsearch._read_sort_cursor(cursor text) RETURNS picsearch.sorted
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF cursor !~ '^s([0-9a-f]{2})*-([0-9a-f]{2})+$' THEN
        PERFORM picsearch._refuse('This is no cursor of a sorted list. Pass the one that came with the previous page.');
    END IF;
    RETURN (NULL, picsearch._from_hex(split_part(cursor, '-', 2)),
            nullif(picsearch._from_hex(substr(split_part(cursor, '-', 1), 2)), ''))::picsearch.sorted;
END $$;

-- The range of an attribute's index outside which no picture passes. Null if the filter does not bound it.
CREATE OR REPLACE FUNCTION picsearch._bounds(attribute text, predicate picsearch.predicate, OUT low text, OUT high text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF predicate.covers @> jsonb_build_array(jsonb_build_array(jsonb_build_object('name', attribute)))
        AND NOT picsearch._has_lists(attribute) THEN
        SELECT max(hull.low), min(hull.high) INTO low, high FROM jsonb_array_elements(predicate.covers) cover, LATERAL (
            SELECT min(r.low) AS low, max(r.high) AS high
            FROM jsonb_to_recordset(cover) r (name text, low text COLLATE "C", high text COLLATE "C")
            HAVING every(r.name IS NOT DISTINCT FROM attribute)) hull;
    END IF;
END $$;

-- The pictures that have a value for an attribute, match and pass. They are indexed by value and key.
CREATE OR REPLACE FUNCTION picsearch._valued(attribute text, match tsquery, predicate picsearch.predicate)
RETURNS SETOF picsearch.sorted LANGUAGE sql STABLE AS $$
    SELECT v.picture, v.key, v.value FROM picsearch.attribute_values v
    WHERE v.name = attribute AND v.is_first AND CASE
        WHEN match IS NOT NULL AND NOT EXISTS (SELECT FROM picsearch._having(v.picture, match)) THEN false
        ELSE (predicate).test IS NULL OR EXISTS (SELECT FROM picsearch._passing(v.picture, predicate)) END
$$;

-- The first of those after a cursor, read in the order of the index.
CREATE OR REPLACE FUNCTION picsearch._by_value(
    attribute text, descending boolean, match tsquery, predicate picsearch.predicate, low text, high text,
    after picsearch.sorted, wanted integer)
RETURNS picsearch.sorted[] LANGUAGE plpgsql STABLE SET enable_bitmapscan = off AS $$
DECLARE
    page picsearch.sorted[];
    lower picsearch.sorted[];
BEGIN
    IF NOT descending THEN
        IF (after.value >= low) IS NOT TRUE THEN
            after := (NULL, '', low);
        END IF;
        RETURN ARRAY(SELECT v FROM picsearch._valued(attribute, match, predicate) v
                     WHERE (value, key) > (after.value, after.key) AND value < high ORDER BY value, key LIMIT wanted);
    END IF;
    -- Read backwards, ties come last key first. So the cursor's value and the page's last are read forwards.
    page := ARRAY(SELECT v FROM picsearch._valued(attribute, match, predicate) v
                  WHERE value = after.value AND key > after.key ORDER BY key LIMIT wanted);
    wanted := wanted - cardinality(page);
    lower := ARRAY(SELECT v FROM picsearch._valued(attribute, match, predicate) v
                   WHERE value >= low AND value < least(after.value, high) ORDER BY value DESC LIMIT wanted);
    RETURN page || ARRAY(
        SELECT v::picsearch.sorted FROM (
            SELECT * FROM unnest(lower) WHERE value > (lower[cardinality(lower)]).value
            UNION ALL (SELECT * FROM picsearch._valued(attribute, match, predicate)
                       WHERE value = (lower[cardinality(lower)]).value ORDER BY key LIMIT wanted)) v
        ORDER BY value DESC, key LIMIT wanted);
END $$;

-- The first of some pictures after a cursor.
CREATE OR REPLACE FUNCTION picsearch._sort_among(
    attribute text, descending boolean, ids integer[], after picsearch.sorted, wanted integer)
RETURNS picsearch.sorted[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT v::picsearch.sorted FROM (
            SELECT id, key, picsearch._sort_value(p, attribute) COLLATE "C" AS value FROM picsearch.pictures p
            WHERE id = ANY (ids) OFFSET 0) v
        WHERE after.key IS NULL OR CASE
            WHEN value IS NOT DISTINCT FROM after.value THEN key > after.key
            ELSE coalesce((value < after.value) = descending, value IS NULL) END
        ORDER BY CASE WHEN descending THEN value END DESC NULLS LAST, value, key LIMIT wanted);
END $$;

-- A page of the pictures that match and pass. `among` is all of them, if they are few; `sort` is such as -taken.
CREATE OR REPLACE FUNCTION picsearch._sorted(
    sort text, match tsquery, predicate picsearch.predicate, among integer[], after picsearch.sorted, wanted integer)
RETURNS picsearch.sorted[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    descending CONSTANT boolean := starts_with(sort, '-') IS TRUE;
    attribute CONSTANT text := substr(sort, 1 + descending::integer);
    bounds record;
    page picsearch.sorted[] := '{}';
BEGIN
    IF attribute = '' THEN
        PERFORM picsearch._refuse('sort names an attribute, such as price, or -taken for the greatest first.');
    ELSIF among IS NOT NULL THEN
        RETURN picsearch._sort_among(attribute, descending, among, after, wanted);
    ELSIF attribute IS NOT NULL AND (after.key IS NULL OR after.value IS NOT NULL) THEN
        bounds := picsearch._bounds(picsearch._indexed_name(attribute), predicate);
        page := picsearch._by_value(picsearch._indexed_name(attribute), descending, match, predicate,
            coalesce(bounds.low, ''), coalesce(bounds.high, picsearch._after_all_text()), after, wanted);
        IF cardinality(page) = wanted OR bounds.low IS NOT NULL THEN
            RETURN page;
        END IF;
        after := NULL;
    END IF;
    RETURN page || ARRAY(
        SELECT (id, key, NULL)::picsearch.sorted FROM picsearch.pictures p
        WHERE key > coalesce(after.key, '') AND CASE
            WHEN picsearch._is_plain(attributes -> attribute -> 0) THEN false
            WHEN (predicate).test IS NOT NULL AND NOT picsearch._passes(p, predicate) THEN false
            ELSE match IS NULL OR EXISTS (SELECT FROM picsearch._having(p.id, match)) END
        ORDER BY key LIMIT wanted - cardinality(page));
END $$;

-- A sorted page as rows, with the scores and reasons of its pictures, if it has any.
CREATE OR REPLACE FUNCTION picsearch._sorted_hits(page picsearch.sorted[], scored picsearch.ranked[])
RETURNS SETOF picsearch.hit LANGUAGE sql STABLE AS $$
    SELECT s.key, coalesce(r.score, 0), p.title, p.attributes, coalesce(r.reason, 'all'), r.via, NULL::double precision,
           concat('s', picsearch._to_hex(s.value), '-', picsearch._to_hex(s.key))
    FROM unnest(page) WITH ORDINALITY s LEFT JOIN unnest(scored) r ON r.picture = s.picture,
         LATERAL (SELECT title, attributes FROM picsearch.pictures WHERE id = s.picture OFFSET 0) p
    ORDER BY s.ordinality
$$;

-- A sorted page of a query's matches. Few are listed and sorted; many are met soon in the attribute's order.
CREATE OR REPLACE FUNCTION picsearch._sorted_matches(
    q picsearch.query, sort text, predicate picsearch.predicate, after picsearch.sorted, wanted integer)
RETURNS SETOF picsearch.hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    among integer[] := picsearch._passing_ids(predicate, picsearch._sorted_share());
    page picsearch.sorted[];
    scored picsearch.ranked[];
BEGIN
    IF q.match IS NULL THEN
        RETURN;
    ELSIF among IS NOT NULL OR picsearch._estimate(q) <= picsearch._few_pictures() THEN
        among := ARRAY(SELECT picture FROM picsearch._containing(q.match, predicate, among));
    END IF;
    page := picsearch._sorted(sort, q.match, predicate, among, after, wanted);
    scored := picsearch._ranked_matches(q, ARRAY(SELECT picture FROM unnest(page)));
    RETURN QUERY SELECT * FROM picsearch._sorted_hits(
        page, CASE WHEN q.reason IS NULL THEN picsearch._with_reasons(scored, q) ELSE scored END);
END $$;
