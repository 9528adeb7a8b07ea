-- The pictures that may be copies of one.

-- Whose copies are wanted: a stored picture's, or a file's.
CREATE OR REPLACE FUNCTION picsearch._copied(wanted text, file bytea, predicate picsearch.predicate)
RETURNS picsearch.copied LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored integer;
BEGIN
    IF num_nulls(wanted, file) <> 1 THEN
        PERFORM picsearch._refuse('Give either the key of a picture or an image.');
    ELSIF wanted IS NOT NULL THEN
        stored := (picsearch._picture(wanted, picsearch._within(predicate))).id;
        file := (SELECT digest FROM picsearch.images WHERE picture = stored);
    END IF;
    RETURN (stored, wanted, file)::picsearch.copied;
END $$;

-- What needs no look at any pixels: the files with a digest, and the rest of a stored picture's group.
CREATE OR REPLACE FUNCTION picsearch._known_copies(subject integer, wanted bytea)
RETURNS TABLE (picture integer, identical boolean) LANGUAGE sql STABLE AS $$
    SELECT picture, true FROM picsearch.images WHERE digest = wanted
    UNION ALL
    SELECT picture, false FROM picsearch.duplicate_members
    WHERE run = (SELECT picsearch._live()) AND number = (SELECT picsearch._duplicate_group(subject))
        AND picsearch._duplicate_group(picture) IS NOT NULL
$$;

-- The hashes that share a bucket with a probe, and lie near it.
CREATE OR REPLACE FUNCTION picsearch._near_hashes(probes bigint[], predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (picture integer, hash bigint) LANGUAGE sql STABLE AS $$
    SELECT near.picture, near.hash FROM (
        SELECT found.* FROM unnest(probes) probe, LATERAL (
            SELECT picture, sketch FROM picsearch.images
            WHERE sketch BETWEEN probe & ~picsearch._within_bucket() AND probe | picsearch._within_bucket()
            UNION ALL
            SELECT picture, whole_sketch FROM picsearch.images
            WHERE whole_sketch BETWEEN probe & ~picsearch._within_bucket() AND probe | picsearch._within_bucket()
            OFFSET 0) found (picture, hash)
        WHERE bit_count((hash # probe)::bit(64)) <= picsearch._copy_distance() OFFSET 0) near,
        picsearch._passing(near.picture, predicate, passing_ids)
    LIMIT picsearch._most_hashes()
$$;

-- The known copies, and then some more pictures, if they pass and are neither the subject nor marked against it.
CREATE OR REPLACE FUNCTION picsearch._copy_candidates(
    subject picsearch.copied, more integer[], predicate picsearch.predicate)
RETURNS TABLE (picture integer, key text, identical boolean, title text, attributes jsonb, place bigint)
LANGUAGE sql STABLE AS $$
    SELECT c.picture, p.key, c.identical, p.title, p.attributes,
           row_number() OVER (PARTITION BY c.identical ORDER BY c.place, c.picture)
    FROM (SELECT picture, bool_or(identical) AS identical, min(place) AS place FROM (
              SELECT picture, identical, 0 AS place FROM picsearch._known_copies(subject.id, subject.digest)
              UNION ALL SELECT picture, false, place FROM unnest(more) WITH ORDINALITY _ (picture, place)) _
          GROUP BY picture) c,
        LATERAL (SELECT key, title, attributes FROM picsearch.pictures p
                 WHERE id = c.picture AND ((predicate).test IS NULL OR picsearch._passes(p, predicate)) OFFSET 0) p
    WHERE c.picture IS DISTINCT FROM subject.id AND p.key <> ALL (ARRAY(SELECT * FROM picsearch._marked(subject.key)))
$$;
