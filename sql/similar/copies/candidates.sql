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

-- The pictures whose hashes share a bucket with a probe, and lie near it. One may come twice.
CREATE OR REPLACE FUNCTION picsearch._near_hashes(probes bigint[], certain bigint[])
RETURNS TABLE (picture integer, distance bigint) LANGUAGE sql STABLE AS $$
    SELECT found.picture, distance
    FROM unnest(probes, certain) p (probe, mask),
        LATERAL (SELECT picture, sketch # probe FROM picsearch.images
                 WHERE sketch BETWEEN probe & ~picsearch._within_bucket() AND probe | picsearch._within_bucket()
                 UNION ALL
                 SELECT picture, whole_sketch # probe FROM picsearch.images
                 WHERE whole_sketch BETWEEN probe & ~picsearch._within_bucket() AND probe | picsearch._within_bucket()
                 OFFSET 0) found (picture, wrong),
        LATERAL (SELECT bit_count(wrong::bit(64)) + picsearch._certain_weight() * bit_count((wrong & mask)::bit(64)))
            _ (distance)
    WHERE distance <= picsearch._copy_distance()
$$;

-- The same pictures once each, if they pass, are not the subject, and are not marked as different from it.
CREATE OR REPLACE FUNCTION picsearch._copy_candidates(
    subject picsearch.copied, probes bigint[], certain bigint[], predicate picsearch.predicate)
RETURNS TABLE (picture integer, key text, identical boolean, distance bigint) LANGUAGE sql STABLE AS $$
    SELECT c.picture, p.key, c.identical, c.distance
    FROM (SELECT picture, bool_or(identical) AS identical, min(distance) AS distance FROM (
              SELECT picture, identical, 0 AS distance FROM picsearch._known_copies(subject.id, subject.digest)
              UNION ALL SELECT picture, false, distance FROM picsearch._near_hashes(probes, certain)) _
          GROUP BY picture) c,
        LATERAL (SELECT key FROM picsearch.pictures p
                 WHERE id = c.picture AND (predicate IS NULL OR picsearch._passes(p, predicate)) OFFSET 0) p
    WHERE c.picture IS DISTINCT FROM subject.id AND p.key <> ALL (ARRAY(SELECT * FROM picsearch._marked(subject.key)))
$$;

-- Those that are worth a look at their pixels, nearest first, and all the identical files.
CREATE OR REPLACE FUNCTION picsearch._shortlisted_copies(
    subject picsearch.copied, probes bigint[], certain bigint[], predicate picsearch.predicate)
RETURNS TABLE (key text, identical boolean, title text, attributes jsonb, fingerprint text, captured text)
LANGUAGE sql STABLE AS $$
    SELECT c.key, c.identical, p.title, p.attributes, encode(i.fingerprint, 'hex'), i.captured
    FROM (SELECT *, row_number() OVER (PARTITION BY identical ORDER BY distance, key COLLATE "C") AS place
          FROM picsearch._copy_candidates(subject, probes, certain, predicate)) c
    CROSS JOIN LATERAL (SELECT title, attributes FROM picsearch.pictures WHERE id = c.picture OFFSET 0) p
    LEFT JOIN LATERAL (SELECT fingerprint, captured FROM picsearch.images
                       WHERE picture = c.picture AND NOT c.identical OFFSET 0) i ON true
    WHERE c.identical OR place <= CASE WHEN distance <= picsearch._layout_distance()
        THEN picsearch._most_candidates() ELSE picsearch._copy_shortlist() END
    ORDER BY c.identical, place
$$;
