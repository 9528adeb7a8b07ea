-- Writing pictures. Every writer first takes all its keys, stored or new, in their order. So writers cannot deadlock,
-- and each edits a picture as the last one left it.

-- Locks the pictures that have these keys and pass, and gives them as they then are.
CREATE OR REPLACE FUNCTION picsearch._lock(keys text[], predicate picsearch.predicate) RETURNS picsearch.pictures[]
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT p FROM picsearch.pictures p
        WHERE key = ANY (keys COLLATE "C") AND ((predicate).test IS NULL OR picsearch._passes(p, predicate))
        ORDER BY key FOR UPDATE);
END $$;

-- As the owner, so that a writer needs no right to the sequence.
CREATE OR REPLACE FUNCTION picsearch._next_id() RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    RETURN pg_catalog.nextval('picsearch.pictures_id_seq');
END $$;

-- Inserts the new pictures and locks the stored ones, in one pass. Gives each key that it took, and how: `inserted`,
-- `locked`, or `blank` for a stored picture that was removed just then, and whose place a blank one has taken.
CREATE OR REPLACE FUNCTION picsearch._claim(verb text, edits jsonb[]) RETURNS TABLE (key text, how text)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    new picsearch.pictures[];
    ids integer[];
    keys text[];
BEGIN
    SELECT array_agg(picsearch._edited(NULL, verb, edit)) FILTER (WHERE p.id IS NULL),
           array_agg(p.id ORDER BY p.id) FILTER (WHERE p.id IS NOT NULL),
           array_agg(p.key ORDER BY p.id) FILTER (WHERE p.id IS NOT NULL)
    INTO new, ids, keys FROM unnest(edits) edit
    LEFT JOIN LATERAL (SELECT id, key FROM picsearch.pictures WHERE key = edit ->> 'key' OFFSET 0) p ON true
    WHERE p.id IS NOT NULL OR edit ->> 'version' IS NULL;  -- else it was removed since a job read its source
    RETURN QUERY
    WITH made AS (
        INSERT INTO picsearch.pictures AS p
            (id, key, tags, title, description, name, hierarchies, attributes, measures, terms)
        SELECT coalesce(id, picsearch._next_id()), key, coalesce(tags, '{}'), title, description, name, hierarchies,
               coalesce(attributes, '{}'), measures, coalesce(terms, '{}')
        FROM (SELECT * FROM picsearch._with_terms(new) WHERE new IS NOT NULL
              UNION ALL
              SELECT blank.* FROM unnest(ids, keys) stored (id, key),
                                  jsonb_populate_record(NULL::picsearch.pictures, to_jsonb(stored)) blank
              ORDER BY key) claimed
        ON CONFLICT (key) DO UPDATE SET title = p.title WHERE false
        RETURNING p.key, CASE WHEN picsearch._holds(ids, p.id) THEN 'blank' ELSE 'inserted' END AS how)
    SELECT key COLLATE "default", coalesce(max(how), 'locked')
    FROM (TABLE made UNION ALL SELECT key, NULL FROM unnest(new) UNION ALL SELECT unnest(keys), NULL) taken
    GROUP BY key;
END $$;

-- Applies edits to locked pictures, and gives the keys of those that changed.
CREATE OR REPLACE FUNCTION picsearch._overwrite(verb text, edits jsonb[]) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    reworded picsearch.pictures[];
    others picsearch.pictures[];
BEGIN
    SELECT array_agg(after) FILTER (WHERE NOT same_words),
           array_agg(after) FILTER (WHERE same_words AND (before).attributes <> (after).attributes
                                       OR same_words AND (before).hierarchies IS DISTINCT FROM (after).hierarchies)
    INTO reworded, others FROM unnest(edits) edit, LATERAL (
        SELECT p AS before, picsearch._edited(p, verb, edit) AS after FROM picsearch.pictures p
        WHERE key = edit ->> 'key' OFFSET 0) edited,
    LATERAL (SELECT ((before).tags, (before).title, (before).description, (before).name)
        IS NOT DISTINCT FROM ((after).tags, (after).title, (after).description, (after).name)) _ (same_words);
    IF reworded IS NOT NULL THEN
        others := others || ARRAY(SELECT picsearch._with_terms(reworded));
    END IF;
    RETURN QUERY SELECT picsearch._store(others) WHERE others IS NOT NULL;
END $$;

CREATE OR REPLACE FUNCTION picsearch._store(edited picsearch.pictures[]) RETURNS SETOF text
LANGUAGE plpgsql SET enable_mergejoin = off SET enable_hashjoin = off AS $$
BEGIN
    RETURN QUERY
    UPDATE picsearch.pictures p SET (tags, title, description, name, hierarchies, attributes, measures, terms)
        = (e.tags, e.title, e.description, e.name, e.hierarchies, e.attributes, e.measures, e.terms)
    FROM unnest(edited) e WHERE p.id = e.id RETURNING p.key::text COLLATE "default";
END $$;

-- Refuses a write if one of its pictures fails the filter that it is made within.
CREATE OR REPLACE FUNCTION picsearch._check_within(keys text[], filter jsonb, message text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
BEGIN
    PERFORM picsearch._refuse(format(message, to_json(left(p.key, 60)))) FROM picsearch.pictures p
    WHERE (predicate).test IS NOT NULL AND p.key = ANY (keys COLLATE "C") AND NOT picsearch._passes(p, predicate);
END $$;

-- Applies edits, and names the pictures that changed. With a filter, each must pass it before and after.
CREATE OR REPLACE FUNCTION picsearch._write(verb text, edits jsonb[], filter jsonb)
RETURNS TABLE (key text, added boolean) LANGUAGE plpgsql
SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET work_mem = '64MB' AS $$
#variable_conflict use_column
DECLARE
    keys CONSTANT text[] := ARRAY(SELECT unnest(edits) ->> 'key');
    inserted text[];
    locked text[];
    blank text[];
BEGIN
    PERFORM picsearch._refuse(format('The key %s is given twice. Join the two.', to_json(left(twice, 60))))
    FROM unnest(keys COLLATE "C") twice WHERE cardinality(keys) > 1 GROUP BY twice HAVING count(twice) > 1;
    IF verb = 'update' THEN
        PERFORM picsearch._not_found(missing) FROM (
            SELECT unnest(keys) COLLATE "C"
            EXCEPT SELECT key FROM unnest(picsearch._lock(keys, picsearch._compile_filter(filter)))) _ (missing);
    ELSE
        SELECT array_agg(key) FILTER (WHERE how = 'inserted'), array_agg(key) FILTER (WHERE how = 'locked'),
               array_agg(key) FILTER (WHERE how = 'blank')
        INTO inserted, locked, blank FROM picsearch._claim(verb, edits);
        PERFORM picsearch._check_within(locked, filter, 'The key %s is taken. Choose another.');
        PERFORM picsearch._remove(blank, NULL) WHERE verb = 'merge' AND blank IS NOT NULL;  -- a job brings none back
        RETURN QUERY SELECT unnest(inserted), true;
        edits := ARRAY(
            SELECT edit FROM unnest(edits) edit WHERE (edit ->> 'key' IN (SELECT unnest(locked || blank))) IS TRUE);
    END IF;
    RETURN QUERY SELECT picsearch._overwrite(verb, edits), false;
    PERFORM picsearch._check_within(
        keys, filter, 'The picture %s would fail the filter that it is written within. Give it those attributes.');
END $$;

-- Removes those of some pictures that pass. Gives their number.
CREATE OR REPLACE FUNCTION picsearch._remove(keys text[], predicate picsearch.predicate) RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    ids CONSTANT integer[] := ARRAY(SELECT id FROM unnest(picsearch._lock(keys, predicate)));
BEGIN
    DELETE FROM picsearch.pictures WHERE id = ANY (ids);
    DELETE FROM picsearch.sources WHERE picture = ANY (ids);
    RETURN cardinality(ids);
END $$;
