-- The groups of copies, with what a user needs to choose among them.

CREATE OR REPLACE FUNCTION picsearch._duplicates(live integer, predicate picsearch.predicate)
RETURNS TABLE (keys text[], identical boolean, reason text, members json) LANGUAGE sql STABLE AS $$
    WITH members AS (
        SELECT m.number, m.place, p.key, i.*,
               coalesce(nullif(row_number() OVER best = 1, false), i.digest = first_value(i.digest) OVER best,
                        nullif(i.bytes = first_value(i.bytes) OVER best, true)) AS same_bytes
        FROM picsearch.duplicate_members m,
            LATERAL (SELECT key FROM picsearch.pictures p
                     WHERE id = m.picture AND ((predicate).test IS NULL OR picsearch._passes(p, predicate)) OFFSET 0) p,
            picsearch._stays(m, p.key),
            LATERAL (SELECT width, height, bytes, format, path, stamp, digest FROM picsearch.images
                     WHERE picture = m.picture OFFSET 0) i
        WHERE m.run = live
        WINDOW best AS (PARTITION BY m.number ORDER BY m.place)
    ), groups AS (
        SELECT number, array_agg(key ORDER BY place) AS keys, min(place) AS best,
               min(place) FILTER (WHERE same_bytes IS NOT TRUE) AS rival,
               CASE WHEN NOT bool_and(same_bytes) THEN false WHEN count(same_bytes) = count(*) THEN true END
                   AS identical,
               json_agg((SELECT r FROM (SELECT key, width, height, bytes, format, path, stamp,
                                               encode(digest, 'hex') AS digest) r) ORDER BY place) AS members
        FROM members GROUP BY number HAVING count(*) > 1
    )
    -- Copies are sorted by their merits, so two are told apart by the weightiest merit of any step between them.
    SELECT keys, identical, CASE WHEN identical THEN 'identical' ELSE (picsearch._merits())[(
        SELECT min(merit) FROM picsearch.duplicate_members m
        WHERE m.run = live AND m.number = g.number AND m.place >= best AND m.place < rival)] END, members
    FROM groups g ORDER BY cardinality(keys) DESC, (SELECT min(key COLLATE "C") FROM unnest(keys) key)
$$;
