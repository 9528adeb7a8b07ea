-- Writing pictures, with their tags and text.

-- Adds or replaces pictures, and names those that were not already just so. Those that are stay unlocked,
-- unless they are `also_locked`: locking them later would break the order.
CREATE OR REPLACE FUNCTION picsearch._write(batch picsearch.incoming[], also_locked text[] DEFAULT '{}')
RETURNS TABLE (key text, added boolean)
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET work_mem = '64MB'
AS $$
#variable_conflict use_column
DECLARE
    tag_terms jsonb;
    title_terms jsonb;
    description_terms jsonb;
BEGIN
    PERFORM picsearch._refuse(format('The picture %s is refused: %s.', to_json(left(i.key, 60)), picsearch._fault(i)))
    FROM unnest(batch) i WHERE picsearch._fault(i) IS NOT NULL;

    batch := ARRAY(
        SELECT i FROM unnest(batch) i WHERE i.key IN (SELECT unnest(also_locked)) OR NOT EXISTS (
            SELECT FROM picsearch.pictures p
            WHERE p.key = i.key AND (p.tags, p.title, p.description, p.attributes, p.hierarchies) IS NOT DISTINCT FROM
                (coalesce(i.tags, '{}'), i.title, i.description, coalesce(i.attributes, '{}'), i.hierarchies)
            OFFSET 0));
    tag_terms := picsearch._intern(1, ARRAY(SELECT DISTINCT unnest(i.tags) FROM unnest(batch) i));
    title_terms := picsearch._intern(2, ARRAY(
        SELECT DISTINCT string_to_table(picsearch._words(i.title), ' ') FROM unnest(batch) i));
    description_terms := picsearch._intern(3, ARRAY(
        SELECT DISTINCT string_to_table(picsearch._words(i.description), ' ') FROM unnest(batch) i));

    RETURN QUERY
    INSERT INTO picsearch.pictures AS p (key, terms, sizes, attributes, title, description, tags, hierarchies)
    SELECT i.key, a.terms || b.terms || c.terms,
           ARRAY[cardinality(a.terms), cardinality(b.terms), cardinality(c.terms)],
           coalesce(i.attributes, '{}'), i.title, i.description, coalesce(i.tags, '{}'), i.hierarchies
    FROM unnest(batch) i,
         picsearch._terms(i.tags, tag_terms) a,
         picsearch._terms(string_to_array(picsearch._words(i.title), ' '), title_terms) b,
         picsearch._terms(string_to_array(picsearch._words(i.description), ' '), description_terms) c
    ORDER BY i.key  -- all writers lock rows in one order, so they cannot deadlock
    ON CONFLICT (key) DO UPDATE SET (terms, sizes, attributes, title, description, tags, hierarchies) = (
        excluded.terms, excluded.sizes, excluded.attributes, excluded.title, excluded.description, excluded.tags,
        excluded.hierarchies)
    WHERE (p.tags, p.title, p.description, p.attributes, p.hierarchies) IS DISTINCT FROM
        (excluded.tags, excluded.title, excluded.description, excluded.attributes, excluded.hierarchies)
    RETURNING p.key, p.xmax = 0;
END $$;
