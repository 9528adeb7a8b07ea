-- From a filter, such as {"owner": 7, "$or": [{"year": {"min": 1900}}, {"$tag": "map"}]}, to its predicate.

-- Each cover of each condition holds all the pictures that pass.
CREATE OR REPLACE FUNCTION picsearch._all_of(conditions picsearch.condition[]) RETURNS picsearch.condition
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    every picsearch.condition := (NULL, '[]', true, 0);
    one picsearch.condition;
BEGIN
    FOREACH one IN ARRAY conditions LOOP
        every := (concat_ws(' && ', every.test, one.test), every.covers || one.covers, every.exact AND one.exact,
                  every.size + one.size);
    END LOOP;
    every.test := coalesce(every.test, '1 == 1');
    RETURN every;
END $$;

-- A cover of each condition makes up one cover, unless one of them has none.
CREATE OR REPLACE FUNCTION picsearch._any_of(conditions picsearch.condition[]) RETURNS picsearch.condition
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    tests text[];
    ranges jsonb := '[]';
    exact boolean := true;
    size integer := 0;
    one picsearch.condition;
BEGIN
    FOREACH one IN ARRAY conditions LOOP
        tests := tests || one.test;
        ranges := ranges || (one.covers -> 0);
        exact := exact AND one.exact AND jsonb_array_length(one.covers) = 1;
        size := size + one.size;
    END LOOP;
    RETURN (coalesce('(' || array_to_string(tests, ' || ') || ')', '1 == 0'),
            CASE WHEN ranges IS NULL THEN '[]' ELSE jsonb_build_array(ranges) END, exact, size)::picsearch.condition;
END $$;

-- The condition on one attribute: a value, a range, null for none, or a list of these.
CREATE OR REPLACE FUNCTION picsearch._attribute_condition(name text, wanted jsonb) RETURNS picsearch.condition
LANGUAGE plpgsql STABLE AS $$
DECLARE
    items CONSTANT jsonb := '[]' || wanted;
    item jsonb;
    upper text;
    plain text[] := '{}';
    conditions picsearch.condition[];
BEGIN
    FOR place IN 0..jsonb_array_length(items) - 1 LOOP
        item := items -> place;
        IF jsonb_typeof(item) = 'array' THEN
            PERFORM picsearch._refuse(format('The list for %s holds another list. Give plain values.', to_json(name)));
        ELSIF jsonb_typeof(item) = 'object' THEN
            upper := CASE WHEN item ? 'max' THEN 'max' ELSE 'below' END;
            IF item - 'min' - upper <> '{}' THEN
                PERFORM picsearch._refuse(format('The range for %s takes "min", and "max" or "below", not %s.',
                                                 to_json(name), to_json(jsonb_object_keys(item - 'min' - upper))));
            END IF;
            conditions := conditions || picsearch._between(name, item -> 'min', item -> upper, upper = 'max');
        ELSIF item = 'null' THEN
            conditions := conditions || (format('(!exists($.%1$s) || exists($.%1$s ? (@ == null)))', to_json(name)),
                                         '[]', false, 1)::picsearch.condition;
        ELSIF picsearch._instant(item #>> '{}') IS NOT NULL THEN
            conditions := conditions || picsearch._between(name, item, item);
        ELSE
            plain := plain || (item #>> '{}');
        END IF;
    END LOOP;
    IF plain <> '{}' OR conditions IS NULL THEN
        conditions := conditions || picsearch._equals(name, plain);
    END IF;
    RETURN picsearch._any_of(conditions);
END $$;

-- Whether a filter passes every picture for want of a condition, as one built from an empty list can.
CREATE OR REPLACE FUNCTION picsearch._is_vacuous(whole picsearch.condition) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT whole.size = 0 AND strpos(whole.test, '1 == 1') > 0
$$;

CREATE OR REPLACE FUNCTION picsearch._filter_condition(filter jsonb) RETURNS picsearch.condition
LANGUAGE plpgsql STABLE AS $$
DECLARE
    name text;
    wanted jsonb;
    parts picsearch.condition[];
    one picsearch.condition;
    conditions picsearch.condition[] := '{}';
BEGIN
    IF jsonb_typeof(filter) <> 'object' THEN
        PERFORM picsearch._refuse('A filter maps attributes to values, such as {"owner": 7}.');
    END IF;
    FOR name, wanted IN SELECT * FROM jsonb_each(filter) LOOP
        IF NOT starts_with(name, '$') THEN
            one := picsearch._attribute_condition(name, wanted);
        ELSIF name IN ('$and', '$or') THEN
            IF jsonb_typeof(wanted) <> 'array' THEN
                PERFORM picsearch._refuse(format('%s takes a list of filters.', name));
            END IF;
            parts := ARRAY(SELECT picsearch._filter_condition(jsonb_array_elements(wanted)));
            one := CASE name WHEN '$and' THEN picsearch._all_of(parts) ELSE picsearch._any_of(parts) END;
        ELSIF name = '$not' THEN
            one := picsearch._filter_condition(wanted);
            one := ('!(' || one.test || ')', '[]', false, one.size + 1);
        ELSIF name = '$within' THEN
            one := picsearch._filter_condition(wanted);
            IF picsearch._is_vacuous(one) THEN
                PERFORM picsearch._refuse('$within needs a filter with a condition, such as {"owner": 7}.');
            END IF;
        ELSIF name IN ('$key', '$tag') THEN
            one := picsearch._identified(name, wanted);
        ELSIF name = '$near' THEN
            one := picsearch._near(wanted);
        ELSE
            PERFORM picsearch._refuse(format(
                'A filter has no operator %s. Use $and, $or, $not, $tag, $key, $near or $within.', left(name, 40)));
        END IF;
        conditions := conditions || one;
    END LOOP;
    RETURN picsearch._all_of(conditions);
END $$;

-- A filter's predicate, or null if every picture passes.
CREATE OR REPLACE FUNCTION picsearch._compile_filter(filter jsonb) RETURNS picsearch.predicate
LANGUAGE plpgsql STABLE AS $$
DECLARE
    whole picsearch.condition;
BEGIN
    IF filter IS NULL OR filter = '{}' THEN
        RETURN NULL;
    ELSIF octet_length(filter::text) > picsearch._max_filter_bytes() OR jsonb_array_length(jsonb_path_query_array(
        filter, 'strict $.** ? (@.type() != "object" && @.type() != "array")')) > picsearch._max_filter_values() THEN
        PERFORM picsearch._refuse(format('A filter may hold %s values and %s bytes. Use an attribute that groups them.',
                                         picsearch._max_filter_values(), picsearch._max_filter_bytes()));
    ELSIF filter @? 'strict $.**{32}' THEN
        PERFORM picsearch._refuse('A filter may be nested 32 deep. Flatten it.');
    END IF;
    whole := picsearch._filter_condition(filter);
    IF whole.size > picsearch._max_conditions() THEN
        PERFORM picsearch._refuse(format(
            'A filter may have %s conditions. A list of values counts as one.', picsearch._max_conditions()));
    END IF;
    RETURN (whole.test,
            CASE WHEN filter ? '$within' THEN (picsearch._filter_condition(filter -> '$within')).test ELSE '' END,
            whole.test LIKE '%exists($key%' OR whole.test LIKE '%exists($term%', whole.covers, whole.exact
           )::picsearch.predicate;
END $$;

-- The part of a filter outside which pictures do not exist, not even as examples. Null if it has none.
CREATE OR REPLACE FUNCTION picsearch._within(predicate picsearch.predicate) RETURNS picsearch.predicate
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN predicate.within <> '' THEN
        (predicate.within, predicate.within, predicate.reads_terms, '[]', false)::picsearch.predicate END
$$;
