-- Giving stored pictures the embedding of the collection's model.

-- The images that were decoded, and lack it.
CREATE OR REPLACE FUNCTION picsearch._unembedded() RETURNS SETOF picsearch.images
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.images i
    WHERE (SELECT picsearch._setting('model')) IS NOT NULL AND hash16 IS NOT NULL AND NOT EXISTS (
        SELECT FROM picsearch.vectors WHERE picture = i.picture
            AND space = (SELECT 'model:' || picsearch._setting('model')))
$$;

-- Stores a JSON list of {key, path, stamp, vectors} in place of another model's, and gives their number. A picture
-- that has been given another file since, or that was removed, is left out.
CREATE OR REPLACE FUNCTION picsearch._write_embeddings(given jsonb) RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    one record;
    owner integer;
    written integer := 0;
BEGIN
    FOR one IN SELECT * FROM jsonb_to_recordset(given) _ (key text, path text, stamp text, vectors jsonb)
               ORDER BY key COLLATE "C" LOOP
        SELECT id INTO owner FROM picsearch.pictures WHERE key = one.key FOR NO KEY UPDATE;
        CONTINUE WHEN NOT EXISTS (
            SELECT FROM picsearch.images
            WHERE picture = owner AND (path, stamp) IS NOT DISTINCT FROM (one.path, one.stamp));
        PERFORM picsearch._write_vectors(owner, '^model:', one.vectors);
        INSERT INTO picsearch.changes (picture, kind) VALUES (owner, 'look');
        written := written + 1;
    END LOOP;
    RETURN written;
END $$;
