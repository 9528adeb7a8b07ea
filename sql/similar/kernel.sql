-- A run's kernel: how much each tag of one picture adds to its score with each tag of another.

-- The kernel's diagonal for a tag that the run never saw. Before any run, all tags are such, and weigh alike.
CREATE OR REPLACE FUNCTION picsearch._unseen_weight(in_run integer) RETURNS real
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT (statistics -> 'fresh')::real FROM picsearch.run_log WHERE id = in_run), 1);
END $$;

-- What a run stored for some folded tags. One that it never saw has a row of nulls.
CREATE OR REPLACE FUNCTION picsearch._kernel_rows(in_run integer, tags text[])
RETURNS TABLE (tag text, term integer, terms integer[], weights real[]) LANGUAGE sql STABLE AS $$
    SELECT * FROM unnest(tags) given (tag) LEFT JOIN LATERAL (
        SELECT term, kernel_terms, kernel_weights FROM picsearch.tag_lists WHERE run = in_run AND tag = given.tag
        OFFSET 0) stored ON true
$$;

-- The kernel's entries for some folded tags. A spelling that the run never saw is similar only to its own tag.
CREATE OR REPLACE FUNCTION picsearch._kernel(in_run integer, tags text[])
RETURNS TABLE (tag text, term integer, weight double precision) LANGUAGE sql STABLE AS $$
    SELECT k.tag, unnest(k.terms || unseen), unnest(k.weights || array_fill(
        CASE WHEN k.term IS NULL THEN picsearch._unseen_weight(in_run)
             ELSE coalesce(k.weights[array_position(k.terms, k.term)], 0) END,  -- pruning left it no link
        ARRAY[cardinality(unseen)]))
    FROM picsearch._kernel_rows(in_run, tags) k, LATERAL (
        SELECT ARRAY(SELECT id FROM picsearch.terms
                     WHERE field = picsearch._tag_field() AND folded = k.tag
                         AND array_position(k.terms, id) IS NULL) AS unseen
        OFFSET 0) spellings
$$;

-- The norm of a set of folded tags, as the run's method has it. A null stands for a tag that no picture has.
CREATE OR REPLACE FUNCTION picsearch._norm(in_run integer, tags text[]) RETURNS double precision
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (SELECT settings ->> 'method' = 'classic' FROM picsearch.run_log WHERE id = in_run) THEN
        RETURN cardinality(tags);
    END IF;
    RETURN (
        WITH known AS MATERIALIZED (SELECT * FROM picsearch._kernel_rows(in_run, tags) WHERE term IS NOT NULL)
        SELECT sqrt(1 + (cardinality(tags) - (SELECT count(*) FROM known)) * picsearch._unseen_weight(in_run)
                    + coalesce(sum(a.weights[array_position(a.terms, b.term)]), 0))
        FROM known a, known b);
END $$;
