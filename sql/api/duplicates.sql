-- Copies of one picture, and marks that keep two pictures apart.

CREATE OR REPLACE FUNCTION picsearch.duplicates(filter jsonb DEFAULT NULL)
RETURNS TABLE (keys text[], identical boolean, reason text, members json)
LANGUAGE plpgsql STABLE SET jit = off SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    live CONSTANT integer := picsearch._live();
BEGIN
    IF live IS NULL AND EXISTS (SELECT FROM picsearch.images) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE =
            'Duplicates are found by a recompute. Run `picsearch recompute` first.';
    END IF;
    RETURN QUERY SELECT * FROM picsearch._duplicates(live, predicate);
END $$;
COMMENT ON FUNCTION picsearch.duplicates(jsonb) IS 'Groups of pictures that are copies of each other, best copy first';

CREATE OR REPLACE FUNCTION picsearch.copies(
    picture text DEFAULT NULL, digest bytea DEFAULT NULL, filter jsonb DEFAULT NULL)
RETURNS TABLE (key text, identical boolean)
LANGUAGE plpgsql STABLE SET jit = off SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    subject CONSTANT picsearch.copied := picsearch._copied(picture COLLATE "default", digest, predicate);
BEGIN
    RETURN QUERY SELECT c.key, c.identical FROM picsearch._copy_candidates(subject, NULL, predicate) c
    ORDER BY c.identical DESC, c.key COLLATE "C";
END $$;
COMMENT ON FUNCTION picsearch.copies IS
    'The identical files of a picture, or of a file with this SHA-256, and the copies that the live run found';

-- The next three are the steps in which a client finds edited copies with no run. It compares the pixels itself.
CREATE OR REPLACE FUNCTION picsearch.copy_hashes(probes bigint[] DEFAULT NULL, filter jsonb DEFAULT NULL)
RETURNS TABLE (ids integer[], hashes bigint[])
LANGUAGE plpgsql STABLE SET jit = off SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
BEGIN
    RETURN QUERY SELECT coalesce(array_agg(picture), '{}'), coalesce(array_agg(hash), '{}')
    FROM picsearch._near_hashes(probes, predicate, passing_ids);
END $$;
COMMENT ON FUNCTION picsearch.copy_hashes IS 'The hashes that the index has near some probes, and whose they are';

CREATE OR REPLACE FUNCTION picsearch.copy_candidates(
    picture text DEFAULT NULL, digest bytea DEFAULT NULL, ids integer[] DEFAULT NULL, filter jsonb DEFAULT NULL)
RETURNS TABLE (key text, identical boolean, title text, attributes jsonb, fingerprint text, captured text)
LANGUAGE plpgsql STABLE SET jit = off SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    subject CONSTANT picsearch.copied := picsearch._copied(picture COLLATE "default", digest, predicate);
BEGIN
    RETURN QUERY SELECT c.key, c.identical, c.title, c.attributes, encode(i.fingerprint, 'hex'), i.captured
    FROM picsearch._copy_candidates(subject, ids, predicate) c
    LEFT JOIN LATERAL (SELECT * FROM picsearch.images i WHERE i.picture = c.picture AND NOT c.identical OFFSET 0) i
        ON true
    WHERE c.identical OR c.place <= picsearch._most_candidates() ORDER BY c.place;
END $$;
COMMENT ON FUNCTION picsearch.copy_candidates IS 'What copies() gives, and the pictures with these ids, to compare';

CREATE OR REPLACE FUNCTION picsearch.copy_details(keys text[], filter jsonb DEFAULT NULL)
RETURNS TABLE (key text, fingerprint text, captured text, detail text)
LANGUAGE plpgsql STABLE SET jit = off SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    within CONSTANT picsearch.predicate := picsearch._within(picsearch._compile_filter(filter));
BEGIN
    RETURN QUERY SELECT p.key COLLATE "default", encode(i.fingerprint, 'hex'), i.captured, encode(i.detail, 'hex')
    FROM unnest(keys COLLATE "C") wanted, LATERAL (
        SELECT id, p.key FROM picsearch.pictures p
        WHERE p.key = wanted AND ((within).test IS NULL OR picsearch._passes(p, within)) OFFSET 0) p,
        LATERAL (SELECT * FROM picsearch.images WHERE picture = p.id OFFSET 0) i
    WHERE i.fingerprint IS NOT NULL;
END $$;
COMMENT ON FUNCTION picsearch.copy_details IS 'What a client checks the pixels of these pictures on';

CREATE OR REPLACE FUNCTION picsearch.mark_different(picture text, other text, filter jsonb DEFAULT NULL) RETURNS void
LANGUAGE sql AS $$
    SELECT picsearch._mark(picture COLLATE "default", other COLLATE "default", true, filter)
$$;
COMMENT ON FUNCTION picsearch.mark_different(text, text, jsonb) IS
    'Keeps two pictures out of one group of duplicates, now and in later runs';

CREATE OR REPLACE FUNCTION picsearch.unmark_different(picture text, other text, filter jsonb DEFAULT NULL)
RETURNS boolean LANGUAGE sql AS $$
    SELECT picsearch._mark(picture COLLATE "default", other COLLATE "default", false, filter)
$$;
COMMENT ON FUNCTION picsearch.unmark_different IS 'Takes a mark back. Gives whether there was one';

CREATE OR REPLACE FUNCTION picsearch.marked_different(filter jsonb DEFAULT NULL) RETURNS TABLE (key text, other text)
LANGUAGE sql STABLE AS $$
    SELECT d.key, d.other FROM picsearch.different d, (SELECT picsearch._compile_filter(filter) OFFSET 0) _ (predicate)
    WHERE (SELECT count(*) FROM picsearch.pictures p
           WHERE p.key IN (d.key, d.other) AND ((predicate).test IS NULL OR picsearch._passes(p, predicate))) = 2
    ORDER BY d.key, d.other
$$;
COMMENT ON FUNCTION picsearch.marked_different IS 'The marked pairs of which both pictures pass, lesser key first';
