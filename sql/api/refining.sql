-- What the SVM step, which runs in Python, needs to know.

-- Some hits in their order, each with its tags and code, its cursor, and whether it comes after a cursor.
CREATE OR REPLACE FUNCTION picsearch._refinable(keys text[], scores double precision[], after text, max_hits integer)
RETURNS TABLE (key text, tags text[], projection text, code bit, cursor text, unseen boolean)
LANGUAGE sql STABLE SET jit = off AS $$
    SELECT picsearch._check_limit(max_hits), picsearch._read_cursor(after);
    SELECT h.key, picsearch._tags(p.terms, p.sizes), c.space || '@' || c.version, c.code, h.cursor,
           picsearch._is_after(h.score, h.key, picsearch._read_cursor(after))
    FROM picsearch._hits(ARRAY(SELECT (NULL, key, score, NULL, NULL)::picsearch.ranked
                               FROM unnest(keys, scores) _ (key, score)), NULL) h
    JOIN picsearch.pictures p ON p.key = h.key
    LEFT JOIN picsearch._first_code(p.id) c ON true
    ORDER BY h.score DESC, p.key;
$$;
