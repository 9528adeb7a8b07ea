-- Groups of copies, as the live run found them.

CREATE OR REPLACE FUNCTION picsearch.duplicates(filter jsonb DEFAULT NULL) RETURNS TABLE (keys text[])
LANGUAGE plpgsql STABLE SET jit = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    live CONSTANT integer := picsearch._live();
BEGIN
    IF live IS NULL AND EXISTS (SELECT FROM picsearch.images) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE =
            'Duplicates are found by a recompute. Run `picsearch recompute` first.';
    END IF;
    RETURN QUERY
    WITH members AS (
        SELECT g.number, m.place, p.key
        FROM picsearch.duplicate_groups g, unnest(g.pictures) WITH ORDINALITY m (id, place)
        JOIN picsearch.pictures p USING (id)
        WHERE g.run = live AND (predicate IS NULL OR picsearch._passes(p, predicate))
            AND NOT EXISTS (
                SELECT FROM picsearch.changes c WHERE c.picture = p.id AND c.run IS NULL AND c.kind = 'look')
    ), kept AS (
        SELECT * FROM members
        EXCEPT  -- of a pair marked as different since the run, the lesser copy leaves
        SELECT a.number, greatest(a.place, b.place), CASE WHEN a.place > b.place THEN a.key ELSE b.key END
        FROM picsearch.different d
        JOIN members a ON a.key = d.key JOIN members b ON b.key = d.other AND b.number = a.number
    )
    SELECT array_agg(key ORDER BY place) FROM kept GROUP BY number HAVING count(*) > 1 ORDER BY count(*) DESC, min(key);
END $$;
COMMENT ON FUNCTION picsearch.duplicates IS 'Groups of pictures that are copies of each other, best copy first';

CREATE OR REPLACE FUNCTION picsearch.mark_different(picture text, other text) RETURNS void
LANGUAGE sql AS $$
    SELECT picsearch._refuse('A picture cannot differ from itself. Give two keys.') WHERE picture = other;
    INSERT INTO picsearch.changes (picture, kind)
    VALUES ((picsearch._picture(picture)).id, 'different'), ((picsearch._picture(other)).id, 'different');
    INSERT INTO picsearch.different (key, other)
    VALUES (least(picture COLLATE "C", other), greatest(picture COLLATE "C", other)) ON CONFLICT DO NOTHING;
$$;
COMMENT ON FUNCTION picsearch.mark_different IS
    'Keeps two pictures out of one group of duplicates, now and in later runs';
