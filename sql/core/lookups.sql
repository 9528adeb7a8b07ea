-- Small helpers that every topic uses.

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

-- About how many pictures there are, from the size of the table. Ids may have gaps, and statistics may be missing.
CREATE OR REPLACE FUNCTION picsearch._estimate_pictures() RETURNS double precision
LANGUAGE plpgsql STABLE AS $$
DECLARE
    usual_row CONSTANT integer := 400;  -- bytes
BEGIN
    RETURN (SELECT pg_relation_size(oid) * CASE WHEN reltuples > 0 AND relpages > 0
                THEN reltuples / relpages / current_setting('block_size')::integer ELSE 1.0 / usual_row END
            FROM pg_class WHERE oid = 'picsearch.pictures'::regclass);
END $$;
