-- What an attribute's value means: a number, an instant, a position or text.

-- The seconds since 1970 of an ISO date or time, or null for other text. A time with no zone is UTC.
CREATE OR REPLACE FUNCTION picsearch._instant(spelled text) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    date_length CONSTANT integer := length('2020-03-14');
BEGIN
    IF spelled COLLATE "C" !~ ('^(?!0000)\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d'
                               '(:[0-5]\d([.]\d{1,9})?)? ?(Z|[+-](0\d|1[0-5])(:?[0-5]\d)?)?)?$') THEN
        RETURN NULL;
    ELSIF substr(spelled, 9, 2)::integer > extract(day FROM (left(spelled, 8) || '01')::date + interval '1 mon -1 day')
    THEN
        RETURN NULL;  -- the month has no such day
    ELSIF translate(substr(spelled, date_length + 1), 'Z+-', '') = substr(spelled, date_length + 1) THEN
        RETURN extract(epoch FROM spelled::timestamp);
    END IF;
    RETURN extract(epoch FROM spelled::timestamptz);
END $$;

-- The same, but a date stands for the last microsecond of its day.
CREATE OR REPLACE FUNCTION picsearch._last_instant(spelled text) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT picsearch._instant(
        CASE WHEN spelled COLLATE "C" LIKE '____-__-__' THEN spelled || 'T23:59:59.999999' ELSE spelled END)
$$;

-- A place as a point on the unit sphere. The dot product of two is the cosine of the arc between them.
CREATE OR REPLACE FUNCTION picsearch._position(lat double precision, lon double precision) RETURNS double precision[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT ARRAY[cosd(lat) * cosd(lon), cosd(lat) * sind(lon), sind(lat)]
$$;

CREATE OR REPLACE FUNCTION picsearch._has_position(attributes jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT attributes @? 'strict $ ? (@.lat >= -90 && @.lat <= 90 && @.lon >= -180 && @.lon <= 180)'
$$;

-- A picture's instants and position, which a JSON path cannot work out from its attributes. Null if it has none.
CREATE OR REPLACE FUNCTION picsearch._measures(attributes jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    instants jsonb;
    place double precision[];
BEGIN
    IF attributes @? '$.* ? (@ like_regex "^[0-9]{4}-")' THEN
        SELECT jsonb_object_agg(key, seconds) INTO instants FROM jsonb_each(attributes), LATERAL (
            SELECT jsonb_agg(trim_scale(instant)) AS seconds
            FROM jsonb_path_query(value, '$[*]') item, picsearch._instant(item #>> '{}') instant
            WHERE instant IS NOT NULL) each
        WHERE jsonb_typeof(value) IN ('string', 'array') AND seconds IS NOT NULL;
    END IF;
    IF picsearch._has_position(attributes) THEN
        place := picsearch._position(
            round((attributes -> 'lat')::numeric, 15), round((attributes -> 'lon')::numeric, 15));
    END IF;
    RETURN CASE WHEN instants IS NOT NULL OR place IS NOT NULL
                THEN jsonb_build_object('instants', instants, 'position', place) END;
END $$;

-- A number as text that sorts as numbers do: the bits of a float, which are flipped for a negative one.
CREATE OR REPLACE FUNCTION picsearch._sortable_number(number numeric) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    size CONSTANT numeric := abs(number);
    bits CONSTANT text := encode(float8send(
        CASE WHEN size > 1e300 THEN 'Infinity' WHEN size < 1e-300 THEN 0 ELSE size::double precision END), 'hex');
BEGIN
    RETURN CASE WHEN number < 0 THEN '0' || translate(bits, '0123456789abcdef', 'fedcba9876543210')
                ELSE '1' || bits END;
END $$;

-- A value as text that sorts as values do: instants, then numbers, then text by code point. Null for any other value.
CREATE OR REPLACE FUNCTION picsearch._sortable(value jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE
        WHEN jsonb_typeof(value) = 'number' THEN 'n' || picsearch._sortable_number(value::numeric)
        WHEN jsonb_typeof(value) IN ('string', 'boolean') THEN coalesce(
            CASE WHEN value #>> '{}' LIKE '____-__-__%'
                 THEN 'i' || picsearch._sortable_number(picsearch._instant(value #>> '{}')) END,
            't' || left(value #>> '{}', picsearch._indexed_length()))
    END
$$;

-- A band of latitude, counted from the south pole.
CREATE OR REPLACE FUNCTION picsearch._band(lat numeric) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT floor((least(greatest(lat, -90), 90) + 90) * picsearch._bands_a_degree())::integer
$$;

-- A position as text that sorts by band, and then by its sortable longitude.
CREATE OR REPLACE FUNCTION picsearch._sortable_position(band integer, lon text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT encode(int4send(band), 'hex') || lon
$$;

-- A name as it is indexed. A long one is cut, and told from others by its hash.
CREATE OR REPLACE FUNCTION picsearch._indexed_name(name text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN length(name) <= picsearch._indexed_length() THEN name
                ELSE left(name, picsearch._indexed_length()) || encode(sha256(textsend(name)), 'base64') END
$$;

-- Whether a value is one that sorts, and that a filter can name.
CREATE OR REPLACE FUNCTION picsearch._is_plain(value jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT jsonb_typeof(value) IN ('number', 'string', 'boolean')
$$;

-- The value that a picture sorts by: for a list, its first item's. A plain value is its own first item.
CREATE OR REPLACE FUNCTION picsearch._sort_value(picture picsearch.pictures, name text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT coalesce(
        CASE WHEN jsonb_typeof(picture.attributes -> name) = 'string'  -- an instant has been worked out already
             THEN 'i' || picsearch._sortable_number((picture.measures -> 'instants' -> name -> 0)::numeric) END,
        picsearch._sortable(picture.attributes -> name -> 0))
$$;

-- Whether some picture has several values for an attribute, named as it is indexed.
CREATE OR REPLACE FUNCTION picsearch._has_lists(attribute text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT name FROM picsearch.attribute_values WHERE name = attribute AND NOT is_first ORDER BY name LIMIT 1)
        IS NOT NULL;
END $$;

-- Some attributes' rows in the table attribute_values. A position has one more, under the name $near.
CREATE OR REPLACE FUNCTION picsearch._attribute_values(attributes jsonb)
RETURNS TABLE (name text, value text, is_first boolean) LANGUAGE sql STABLE AS $$
    SELECT picsearch._indexed_name(attribute.key), item.* FROM jsonb_each(attributes) attribute, LATERAL (
        SELECT picsearch._sortable(attribute.value -> 0), true
        UNION ALL
        SELECT DISTINCT picsearch._sortable(later) COLLATE "C", false FROM jsonb_array_elements(attribute.value) later
        WHERE jsonb_typeof(attribute.value) = 'array'
            AND picsearch._sortable(later) IS DISTINCT FROM picsearch._sortable(attribute.value -> 0)
        OFFSET 0) item (value, is_first)
    WHERE item.value IS NOT NULL
    UNION ALL
    SELECT '$near', picsearch._sortable_position(picsearch._band((attributes -> 'lat')::numeric),
                                                 picsearch._sortable_number((attributes -> 'lon')::numeric)), true
    WHERE picsearch._has_position(attributes)
$$;
