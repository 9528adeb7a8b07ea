-- The conditions of a filter, each as a test of one picture and as the ranges of an index that hold those that pass.
-- Names and values go into a test as JSON literals, never as syntax. A test is never unknown, so it can be negated.

-- A range of an attribute's index. It is stored as ending just below `high`.
CREATE OR REPLACE FUNCTION picsearch._range(name text, low text, high text, with_high boolean DEFAULT true)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('name', picsearch._indexed_name(name), 'low', low,
                              'high', CASE WHEN with_high THEN high || chr(1) ELSE high END)
$$;

-- Whether the index tells this value from all others: it rounds a number to a float, and cuts a long text.
CREATE OR REPLACE FUNCTION picsearch._is_indexed_whole(value jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT length(coalesce(value #>> '{}', '')) <
        CASE jsonb_typeof(value) WHEN 'number' THEN length('9007199254740992') ELSE picsearch._indexed_length() END
$$;

-- A test that the current item is one of some sorted values of one type. It halves them, so many cost little.
CREATE OR REPLACE FUNCTION picsearch._one_of(sorted jsonb[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    half CONSTANT integer := cardinality(sorted) / 2;
BEGIN
    IF half = 0 THEN
        RETURN '@ == ' || sorted[1]::text;
    END IF;
    RETURN format('(@ <= %1$s && %2$s || @ > %1$s && %3$s)',
                  sorted[half], picsearch._one_of(sorted[:half]), picsearch._one_of(sorted[half + 1:]));
END $$;

-- A test that something holds one of some plain values. Null if there are none.
CREATE OR REPLACE FUNCTION picsearch._holds_one_of(subject text, wanted jsonb[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT format('exists(%s ? (%s))', subject, string_agg(test, ' || ')) FROM (
            SELECT format('@.type() == "%s" && %s', jsonb_typeof(value), picsearch._one_of(array_agg(
                value ORDER BY CASE jsonb_typeof(value) WHEN 'number' THEN value END, value #>> '{}' COLLATE "C")))
            FROM unnest(wanted) value GROUP BY jsonb_typeof(value)) by_type (test)
        HAVING count(*) > 0);
END $$;

-- An attribute has one of some plain values. 7 and "7" are one value, as are true and "true": a spreadsheet, a URL
-- or a facet does not say which it holds.
CREATE OR REPLACE FUNCTION picsearch._equals(name text, wanted text[]) RETURNS picsearch.condition
LANGUAGE plpgsql STABLE AS $$
DECLARE
    spelled text;
    value jsonb;
    spellings jsonb[];
    ranges jsonb[] := '{}';
    exact boolean := true;
BEGIN
    FOREACH spelled IN ARRAY wanted LOOP
        FOREACH value IN ARRAY array_remove(ARRAY[to_jsonb(spelled), CASE
            WHEN spelled COLLATE "C" ~ '^(true|false|-?(0|[1-9]\d*)([.]\d+)?)$' THEN spelled::jsonb END], NULL)
        LOOP
            spellings := spellings || value;
            ranges := ranges || picsearch._range(name, picsearch._sortable(value), picsearch._sortable(value));
            exact := exact AND picsearch._is_indexed_whole(value);
        END LOOP;
    END LOOP;
    RETURN (coalesce(picsearch._holds_one_of('$.' || to_json(name), spellings), '1 == 0'),
            jsonb_build_array(ranges), exact, 1)::picsearch.condition;
END $$;

-- An attribute lies between two bounds, of which one may be null. Dates and times compare as instants.
CREATE OR REPLACE FUNCTION picsearch._between(name text, low jsonb, high jsonb, with_high boolean DEFAULT true)
RETURNS picsearch.condition LANGUAGE plpgsql STABLE AS $$
DECLARE
    subject text := '$.' || to_json(name);
    type text := jsonb_typeof(coalesce(low, high));
    kind text := CASE type WHEN 'number' THEN 'n' ELSE 't' END;  -- the letter that its values start with in the index
    last CONSTANT text := picsearch._after_all_text();
    exact boolean;
    ranges jsonb;
BEGIN
    IF type IS NULL OR type NOT IN ('number', 'string') OR jsonb_typeof(high) <> type THEN
        PERFORM picsearch._refuse(
            format('The range for %s takes "min" and "max", both numbers, both dates or both text.', to_json(name)));
    ELSIF num_nonnulls(picsearch._instant(low #>> '{}'), picsearch._instant(high #>> '{}')) = num_nonnulls(low, high)
    THEN
        subject := '$instants.' || to_json(name);
        type := 'number';
        kind := 'i';
        low := to_jsonb(picsearch._instant(low #>> '{}'));
        high := to_jsonb(CASE WHEN with_high THEN picsearch._last_instant(high #>> '{}')
                              ELSE picsearch._instant(high #>> '{}') END);
    END IF;
    exact := kind = 'i' OR kind = 'n' AND picsearch._is_indexed_whole(low) AND picsearch._is_indexed_whole(high);
    ranges := CASE kind
        WHEN 't' THEN jsonb_build_array(  -- compared as text, a date may pass too
            picsearch._range(name, concat(kind, left(low #>> '{}', picsearch._indexed_length())),
                             kind || coalesce(high #>> '{}', last)),
            picsearch._range(name, 'i', 'i' || last))
        ELSE jsonb_build_array(picsearch._range(
            name, concat(kind, picsearch._sortable_number(low::numeric)),
            kind || coalesce(picsearch._sortable_number(high::numeric), last), with_high OR NOT exact)) END;
    RETURN (format('exists(%s ? (%s))', subject,
                   concat_ws(' && ', format('@.type() == "%s"', type), '@ >= ' || low::text,
                             CASE WHEN with_high THEN '@ <= ' ELSE '@ < ' END || high::text)),
            jsonb_build_array(ranges), exact, 1)::picsearch.condition;
END $$;

-- The picture lies within so many kilometres of a place. The index serves the box around that circle.
CREATE OR REPLACE FUNCTION picsearch._near(place jsonb) RETURNS picsearch.condition
LANGUAGE plpgsql STABLE AS $$
DECLARE
    rounding CONSTANT double precision := 1e-15;  -- of a cosine: about a third of a metre
    lat double precision;
    lon double precision;
    arc double precision;  -- in degrees
    width double precision;
    south integer;
    north integer;
    west text;
    east text;
    ranges jsonb[];
BEGIN
    IF jsonb_typeof(place) <> 'object' OR place - '{lat, lon, km}'::text[] <> '{}'
        OR (picsearch._has_position(place) AND place @? 'strict $ ? (@.km >= 0)') IS NOT TRUE THEN
        PERFORM picsearch._refuse('$near takes "lat" from -90 to 90, "lon" from -180 to 180, and "km", all numbers.');
    END IF;
    lat := place -> 'lat';
    lon := place -> 'lon';
    arc := acosd(greatest(cos(least((place -> 'km')::numeric / picsearch._earth_km(), pi())) - rounding, -1));
    south := picsearch._band((lat - arc)::numeric);
    north := picsearch._band((lat + arc)::numeric);
    width := CASE WHEN abs(lat) + arc < 90 THEN asind(least(sind(arc) / cosd(lat), 1)) END;
    IF abs(lon) + width < 180 AND north - south < picsearch._most_bands() THEN  -- it spans no pole, nor the date line
        west := picsearch._sortable_number((lon - width)::numeric);
        east := picsearch._sortable_number((lon + width)::numeric);
        ranges := ARRAY(
            SELECT picsearch._range(
                '$near', picsearch._sortable_position(band, west), picsearch._sortable_position(band, east))
            FROM generate_series(south, north) band);
    ELSE
        ranges := ARRAY[picsearch._range(
            '$near', picsearch._sortable_position(south, ''), picsearch._sortable_position(north + 1, ''))];
    END IF;
    RETURN (format('exists($position[0] ? (@ * %2$s + $position[1] * %3$s + $position[2] * %4$s >= %1$s))',
                   VARIADIC ARRAY(SELECT to_jsonb(unnest(cosd(arc) || picsearch._position(lat, lon))))),
            jsonb_build_array(ranges), false, 1)::picsearch.condition;
END $$;

-- The picture has one of some keys, or of some tags.
CREATE OR REPLACE FUNCTION picsearch._identified(operator text, wanted jsonb) RETURNS picsearch.condition
LANGUAGE plpgsql STABLE AS $$
DECLARE
    texts CONSTANT text[] := ARRAY(SELECT jsonb_path_query(wanted, '$[*]') #>> '{}');
    member CONSTANT text := CASE operator WHEN '$key' THEN 'key' ELSE 'term' END;
    found CONSTANT jsonb[] := ARRAY(
        SELECT to_jsonb(key) FROM unnest(texts) key WHERE operator = '$key'
        UNION ALL
        SELECT to_jsonb(t.id) FROM unnest(texts) tag, LATERAL (
            SELECT id FROM picsearch.terms WHERE field = picsearch._tag_field()
                AND folded = picsearch.fold(tag) COLLATE "C" OFFSET 0) t
        WHERE operator = '$tag');
BEGIN
    IF EXISTS (SELECT FROM jsonb_path_query(wanted, '$[*]') item
               WHERE jsonb_typeof(item) NOT IN ('string', 'number')) THEN
        PERFORM picsearch._refuse(format('%s takes a text, or a list of texts.', operator));
    END IF;
    RETURN (coalesce(picsearch._holds_one_of('$' || member, found), '1 == 0'),
            jsonb_build_array(ARRAY(SELECT jsonb_build_object(member, unnest(found)))), true, 1)::picsearch.condition;
END $$;
