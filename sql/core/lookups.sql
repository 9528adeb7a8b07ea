-- Small helpers that every topic uses.

-- The picture with this key. One that fails the filter is as unknown as one that does not exist.
CREATE OR REPLACE FUNCTION picsearch._picture(wanted text, predicate picsearch.predicate DEFAULT NULL) RETURNS picsearch.pictures
LANGUAGE plpgsql STABLE AS $$
DECLARE
    picture picsearch.pictures;
BEGIN
    SELECT * INTO picture FROM picsearch.pictures p WHERE p.key = wanted AND (predicate IS NULL OR picsearch._passes(p, predicate));
    IF NOT FOUND THEN
        RAISE no_data_found USING MESSAGE =
            format('No picture has the key %s. Check the key, or index the picture first.', to_json(left(wanted, 200)));
    END IF;
    RETURN picture;
END $$;

CREATE OR REPLACE FUNCTION picsearch._setting(wanted text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT value FROM picsearch.settings WHERE name = wanted
$$;

CREATE OR REPLACE FUNCTION picsearch._remember(name text, value text) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO picsearch.settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value
$$;

-- The run that queries read, or null before the first.
CREATE OR REPLACE FUNCTION picsearch._live() RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT id FROM picsearch.run_log WHERE state = 'live');
END $$;

-- Whether a sorted array holds a number. Unlike a join, a binary search cannot be planned badly.
CREATE OR REPLACE FUNCTION picsearch._holds(sorted integer[], number integer) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT sorted[width_bucket(number, sorted)] IS NOT DISTINCT FROM number
$$;

-- By way of an index, which is far smaller than the table.
CREATE OR REPLACE FUNCTION picsearch._count_pictures() RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE SET enable_seqscan = off SET jit = off AS $$
    SELECT count(*) FROM picsearch.pictures
$$;
