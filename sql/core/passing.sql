-- The pictures that pass a filter: one by one, or all of them from an index.

-- Whether a picture passes a filter that is not null.
CREATE OR REPLACE FUNCTION picsearch._passes(picture picsearch.pictures, predicate picsearch.predicate) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT jsonb_path_match(picture.attributes, predicate.test, CASE
        WHEN predicate.reads_terms THEN coalesce(picture.measures, '{"instants": null, "position": null}')
            || jsonb_build_object('key', picture.key, 'term', picture.terms)
        ELSE coalesce(picture.measures, '{"instants": null, "position": null}') END)
$$;

-- One row if a picture passes a filter, or if there is none. The planner inlines this, for loops over many pictures.
CREATE OR REPLACE FUNCTION picsearch._passing(
    picture integer, predicate picsearch.predicate, passing_ids integer[] DEFAULT NULL)
RETURNS TABLE (passes boolean) LANGUAGE sql STABLE AS $$
    SELECT true WHERE CASE
        WHEN passing_ids IS NOT NULL THEN passing_ids[width_bucket(picture, (SELECT passing_ids[:]))] = picture
        ELSE (predicate).test IS NULL
            OR (SELECT picsearch._passes(p, predicate) FROM picsearch.pictures p WHERE id = picture)
    END
$$;

-- The pictures in a cover's ranges. One may come twice.
CREATE OR REPLACE FUNCTION picsearch._covered(cover jsonb) RETURNS TABLE (picture integer)
LANGUAGE sql STABLE AS $$
    SELECT found.picture FROM jsonb_to_recordset(cover) r (name text, low text, high text, term integer, key text),
    LATERAL (
        SELECT v.picture FROM picsearch.attribute_values v
        WHERE v.name = r.name AND v.value >= r.low AND v.value < r.high
        UNION ALL SELECT l.picture FROM picsearch.links l WHERE l.term = r.term
        UNION ALL SELECT p.id FROM picsearch.pictures p WHERE p.key = r.key
        OFFSET 0) found
$$;

-- Those of some pictures that pass, sorted.
CREATE OR REPLACE FUNCTION picsearch._tested(ids integer[], predicate picsearch.predicate) RETURNS integer[]
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM picsearch.pictures p WHERE id = ANY (ids) AND picsearch._passes(p, predicate) ORDER BY id);
END $$;

-- Whether a sample leaves little doubt that far more than `most` pictures pass. That is quicker than to count them.
CREATE OR REPLACE FUNCTION picsearch._passes_many(predicate picsearch.predicate, most integer) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    probes CONSTANT integer := 40;
    doubt CONSTANT integer := 2;  -- so many more than the expected hits may be luck
    last CONSTANT integer := (SELECT max(id) FROM picsearch.pictures);
BEGIN
    RETURN EXISTS (
        SELECT FROM generate_series(1, probes) n, picsearch._passing(1 + (hashint4(n) & 2147483647) % last, predicate)
        OFFSET doubt + ceil(doubt * probes * most::real / last));
END $$;

-- The sorted ids of the pictures that pass, if an index shows that they are few; otherwise null. A caller that needs
-- them only for speed gives a `share` of the collection, past which it would rather test pictures one by one.
CREATE OR REPLACE FUNCTION picsearch._passing_ids(predicate picsearch.predicate, share real DEFAULT 1) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    most integer := picsearch._few_pictures();
    ids integer[];
BEGIN
    IF predicate IS NULL THEN
        RETURN NULL;
    ELSIF share < 1 THEN
        most := least(most, most / 10 + share * picsearch._estimate_pictures());
        IF predicate.covers <> '[]' AND picsearch._passes_many(predicate, most) THEN
            RETURN NULL;
        END IF;
    END IF;
    FOR cover IN 0..jsonb_array_length(predicate.covers) - 1 LOOP
        ids := ARRAY(SELECT picture FROM picsearch._covered(predicate.covers -> cover) LIMIT most + 1);
        CONTINUE WHEN cardinality(ids) > most;
        IF predicate.exact AND jsonb_array_length(predicate.covers) = 1 THEN
            RETURN ARRAY(SELECT DISTINCT unnest(ids) ORDER BY 1);
        END IF;
        RETURN picsearch._tested(ids, predicate);
    END LOOP;
    RETURN NULL;
END $$;

-- The sorted ids of all the pictures that pass.
CREATE OR REPLACE FUNCTION picsearch._all_passing(predicate picsearch.predicate) RETURNS integer[]
LANGUAGE plpgsql STABLE SET work_mem = '64MB' AS $$
DECLARE
    ids integer[] := picsearch._passing_ids(predicate);
BEGIN
    IF ids IS NOT NULL THEN
        RETURN ids;
    ELSIF predicate IS NULL THEN
        RETURN ARRAY(SELECT id FROM picsearch.pictures ORDER BY id);
    ELSIF predicate.covers = '[]' THEN
        RETURN ARRAY(SELECT id FROM picsearch.pictures p WHERE picsearch._passes(p, predicate) ORDER BY id);
    END IF;
    ids := ARRAY(SELECT picture FROM picsearch._covered(predicate.covers -> 0) GROUP BY picture ORDER BY picture);
    FOR cover IN 1..jsonb_array_length(predicate.covers) - 1 LOOP
        ids := ARRAY(
            SELECT unnest(ids) INTERSECT SELECT picture FROM picsearch._covered(predicate.covers -> cover) ORDER BY 1);
    END LOOP;
    RETURN CASE WHEN predicate.exact THEN ids ELSE picsearch._tested(ids, predicate) END;
END $$;

-- How many pictures pass. If that takes only the ranges of one attribute, in which each is once, those are counted.
CREATE OR REPLACE FUNCTION picsearch._count_passing(predicate picsearch.predicate) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    attribute CONSTANT text := predicate.covers #>> '{0, 0, name}';
BEGIN
    IF predicate IS NULL THEN
        RETURN picsearch._count_pictures();
    ELSIF predicate.exact AND jsonb_array_length(predicate.covers) = 1
        AND (SELECT every(range ->> 'name' = attribute AND range ? 'name')
             FROM jsonb_array_elements(predicate.covers -> 0) range)
        AND NOT picsearch._has_lists(attribute) THEN
        RETURN (
            SELECT sum((SELECT count(*) FROM picsearch.attribute_values
                        WHERE name = attribute AND value >= apart.low AND value < apart.high))
            FROM (SELECT greatest(low, max(high) OVER earlier) AS low, high
                  FROM jsonb_to_recordset(predicate.covers -> 0) r (low text COLLATE "C", high text COLLATE "C")
                  WINDOW earlier AS (ORDER BY low ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW)) apart);
    END IF;
    RETURN cardinality(picsearch._all_passing(predicate));
END $$;

-- The picture with this key. One that fails the filter is as unknown as one that does not exist.
CREATE OR REPLACE FUNCTION picsearch._picture(wanted text, predicate picsearch.predicate DEFAULT NULL)
RETURNS picsearch.pictures LANGUAGE plpgsql STABLE AS $$
DECLARE
    picture picsearch.pictures;
BEGIN
    SELECT * INTO picture FROM picsearch.pictures p
    WHERE p.key = wanted COLLATE "C" AND ((predicate).test IS NULL OR picsearch._passes(p, predicate));
    IF NOT FOUND THEN
        PERFORM picsearch._not_found(wanted);
    END IF;
    RETURN picture;
END $$;
