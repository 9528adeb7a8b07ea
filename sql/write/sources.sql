-- Loading from a source: a folder's files, a manifest or a SELECT. Each owns what it brings, and nothing else.

-- What a source has brought, once it gives these fields. It has a column for the attributes `named`, or for any.
CREATE OR REPLACE FUNCTION picsearch._brought(before jsonb, fields jsonb, named text[]) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN before IS NULL THEN fields
                WHEN named IS NULL OR NOT (before ? 'attributes' AND fields ? 'attributes') THEN before || fields
                ELSE before || fields || jsonb_build_object(
                    'attributes', ((before -> 'attributes') - named) || (fields -> 'attributes')) END
$$;

-- Loads a JSON list of [key, version, fields], where `version` is the picture's xmin from before the source was read.
-- The source inherits what its `predecessors` brought. Gives the pictures that changed; the others stay unlocked,
-- unless it `yields`, as files do, whose signatures follow.
CREATE OR REPLACE FUNCTION picsearch._load(
    own text, predecessors text[], yields boolean, named text[], given jsonb)
RETURNS TABLE (key text, added boolean) LANGUAGE plpgsql
SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET work_mem = '64MB' AS $$
#variable_conflict use_column
DECLARE
    edits CONSTANT jsonb[] := ARRAY(
        SELECT jsonb_build_object('key', item -> 0, 'version', item -> 1, 'yields', yields,
                                  'source', coalesce(s.source, own), 'before', s.brought, 'after', after)
        FROM jsonb_array_elements(given) item
        LEFT JOIN LATERAL (SELECT * FROM picsearch.pictures WHERE key = item ->> 0 OFFSET 0) p ON true
        LEFT JOIN LATERAL (
            SELECT * FROM picsearch.sources WHERE picture = p.id AND source || '' = ANY (own || predecessors)
            ORDER BY source <> own, source LIMIT 1) s ON true
        CROSS JOIN LATERAL (SELECT picsearch._brought(s.brought, item -> 2, named) OFFSET 0) _ (after)
        WHERE yields OR (s.source, s.brought) IS DISTINCT FROM (own, after) OR NOT jsonb_build_object(
            'tags', p.tags, 'title', p.title, 'description', p.description, 'attributes', p.attributes) @> (item -> 2));
BEGIN
    RETURN QUERY SELECT * FROM picsearch._write('merge', edits, NULL);
    DELETE FROM picsearch.sources WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM picsearch.sources WHERE source || '' = edit ->> 'source'
                    AND picture = (SELECT id FROM picsearch.pictures WHERE key = edit ->> 'key'))
        FROM unnest(edits) edit WHERE edit ->> 'source' <> own));
    INSERT INTO picsearch.sources AS s (picture, source, brought)
    SELECT p.id, own, edit -> 'after'
    FROM unnest(edits) edit, LATERAL (
        SELECT id FROM picsearch.pictures WHERE key = edit ->> 'key' FOR KEY SHARE SKIP LOCKED) p
    ON CONFLICT (picture, source) DO UPDATE SET brought = excluded.brought WHERE s.brought <> excluded.brought;
END $$;

-- Removes the pictures of a JSON object {key: version} that have not been written since. Gives their number.
CREATE OR REPLACE FUNCTION picsearch._unload(versions jsonb) RETURNS integer
LANGUAGE sql AS $$
    SELECT picsearch._lock(ARRAY(SELECT jsonb_object_keys(versions)), NULL) IS NULL;
    SELECT picsearch._remove(ARRAY(
        SELECT given.key FROM jsonb_each_text(versions) given
        WHERE given.value = (SELECT xmin::text FROM picsearch.pictures p WHERE p.key = given.key)), NULL);
$$;
