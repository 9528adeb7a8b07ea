-- A keyword's senses.

CREATE OR REPLACE FUNCTION picsearch.classes(keyword text, filter jsonb DEFAULT NULL)
RETURNS TABLE (tag text, score double precision, keys text[])
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    live CONSTANT integer := picsearch._live();
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    best CONSTANT text := picsearch._best_tag(picsearch._keyword(keyword), predicate, picsearch._passing_ids(predicate));
    ids CONSTANT integer[] := picsearch._class_pictures(best, predicate, 1000);
BEGIN
    IF ids IS NULL OR NOT EXISTS (SELECT FROM picsearch.tag_lists l WHERE (l.run, l.tag) = (live, best)) THEN
        PERFORM picsearch._refuse_classes(keyword, 'with that tag');
    END IF;
    RETURN QUERY
    WITH classes AS MATERIALIZED (
        SELECT *, cardinality(members) AS size
        FROM picsearch._classes(live, best, ids) WITH ORDINALITY c (name, members, place)
    ), senses AS (
        -- A class repeats an earlier one if they share two fifths of their pictures.
        SELECT * FROM classes c WHERE NOT EXISTS (
            SELECT FROM classes earlier, LATERAL (
                SELECT count(*) FROM (SELECT unnest(c.members) INTERSECT SELECT unnest(earlier.members)) each
            ) _ (shared)
            WHERE earlier.place < c.place AND shared >= 0.4 * (c.size + earlier.size - shared))
        ORDER BY place LIMIT 8)
    -- The examples leave out the least typical fifth, as the SVM does.
    SELECT name, size::double precision / cardinality(ids), members[:least(8, ceil(0.8 * size))]
    FROM senses ORDER BY size DESC, place;
END $$;
COMMENT ON FUNCTION picsearch.classes IS
    'A keyword''s senses, largest first, each with its share of the keyword''s pictures and the keys of typical ones';
