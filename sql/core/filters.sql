-- The filter on attributes: {"owner": 7, "kind": ["photo", "scan"], "year": {"min": 1900, "max": 1950}}.

-- One attribute's condition, as a JSON path predicate. Names and values go in as JSON literals, never as syntax.
CREATE OR REPLACE FUNCTION picsearch._condition(name text, wanted jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    attribute CONSTANT text := '$.' || to_json(name);
BEGIN
    CASE jsonb_typeof(wanted)
    WHEN 'object' THEN
        IF wanted = '{}' OR wanted - 'min' - 'max' <> '{}'
            OR wanted @? 'strict $.* ? (@.type() != "number" && @.type() != "string")' THEN
            PERFORM picsearch._refuse(
                format('The range for %s takes "min" and "max", as numbers or text.', to_json(name)));
        END IF;
        RETURN format('exists(%s ? (%s))', attribute,
            concat_ws(' && ', '@ >= ' || (wanted -> 'min')::text, '@ <= ' || (wanted -> 'max')::text));
    WHEN 'array' THEN
        IF wanted @? 'strict $[*] ? (@.type() == "array")' THEN
            PERFORM picsearch._refuse(format('The list for %s holds another list. Give plain values.', to_json(name)));
        END IF;
        RETURN (SELECT coalesce(string_agg(picsearch._condition(name, value), ' || '), '1 == 0')
                FROM jsonb_array_elements(wanted));
    WHEN 'null' THEN
        RETURN format('!exists(%1$s) || %1$s == null', attribute);
    ELSE
        -- 7 and "7" are one value: a spreadsheet or a URL does not say which it holds.
        IF wanted #>> '{}' ~ '^-?(0|[1-9][0-9]*)([.][0-9]+)?$' THEN
            RETURN format('%1$s == %2$s || %1$s == "%2$s"', attribute, wanted #>> '{}');
        END IF;
        RETURN format('%s == %s', attribute, wanted);
    END CASE;
END $$;

-- A filter as a predicate for `attributes @@`, or null if every picture passes.
CREATE OR REPLACE FUNCTION picsearch._compile_filter(filter jsonb) RETURNS picsearch.predicate
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF filter IS NULL THEN
        RETURN NULL;
    ELSIF jsonb_typeof(filter) <> 'object' THEN
        PERFORM picsearch._refuse('A filter maps attributes to values, such as {"owner": 7}.');
    ELSIF octet_length(filter::text) > 100000
        OR jsonb_array_length(jsonb_path_query_array(filter, '$.*[*]')) > 2000 THEN
        PERFORM picsearch._refuse('A filter may hold 2000 values and 100000 bytes. Use an attribute that groups them.');
    END IF;
    RETURN (SELECT ROW(string_agg('(' || picsearch._condition(key, value) || ')', ' && '), 'true')::picsearch.predicate
            FROM jsonb_each(filter) HAVING count(*) > 0);
END $$;

-- The part of a filter outside which pictures do not exist, not even as examples. Null if it has none.
CREATE OR REPLACE FUNCTION picsearch._within(predicate picsearch.predicate) RETURNS picsearch.predicate
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN predicate.within::text <> 'true' THEN (predicate.within, predicate.within)::picsearch.predicate END
$$;

-- Whether a picture passes a filter that is not null.
CREATE OR REPLACE FUNCTION picsearch._passes(picture picsearch.pictures, predicate picsearch.predicate) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT picture.attributes @@ predicate.path
$$;

-- One row if a picture passes a filter, or if there is none. `passing_ids` is the sorted ids of all that pass, if they are
-- known. The planner inlines this, for loops over many pictures.
CREATE OR REPLACE FUNCTION picsearch._passing(picture integer, predicate picsearch.predicate, passing_ids integer[] DEFAULT NULL)
RETURNS TABLE (passes boolean) LANGUAGE sql STABLE AS $$
    SELECT true WHERE CASE
        -- A PL/pgSQL variable is copied whole for each binary search. A slice of it is not.
        WHEN passing_ids IS NOT NULL THEN passing_ids[width_bucket(picture, (SELECT passing_ids[:]))] = picture
        ELSE predicate IS NULL OR (SELECT picsearch._passes(pictures, predicate) FROM picsearch.pictures WHERE id = picture) END
$$;

-- The sorted ids of all the pictures that pass.
CREATE OR REPLACE FUNCTION picsearch._all_passing(predicate picsearch.predicate) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF predicate IS NULL THEN
        RETURN ARRAY(SELECT id FROM picsearch.pictures ORDER BY id);
    END IF;
    RETURN ARRAY(SELECT id FROM picsearch.pictures WHERE picsearch._passes(pictures, predicate) ORDER BY id + 0);  -- by the filter's index
END $$;

-- The sorted ids of the pictures that pass, if they are few: 2000 at most, and a `share` of a large collection.
CREATE OR REPLACE FUNCTION picsearch._passing_ids(predicate picsearch.predicate, share real DEFAULT 1) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    probes CONSTANT integer := 40;
    total integer;
    most integer;
BEGIN
    IF predicate IS NULL OR predicate::text NOT LIKE '%==%' THEN  -- the index serves only equalities
        RETURN NULL;
    END IF;
    total := (SELECT max(id) FROM picsearch.pictures);
    most := least(2000, 200 + share * total);
    -- The index lists all that pass before it gives the first. A sample shows sooner that they are many.
    IF total > 10 * most AND EXISTS (
        SELECT FROM generate_series(1, probes) n, picsearch._passing(1 + (hashint4(n) & 2147483647) % total, predicate)
        OFFSET 2 + probes * 5 * most::bigint / total
    ) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT coalesce(array_agg(id ORDER BY id), '{}')
            FROM (SELECT id FROM picsearch.pictures WHERE picsearch._passes(pictures, predicate) LIMIT most + 1) passing
            HAVING count(*) <= most);
END $$;
