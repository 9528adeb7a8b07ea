-- Writing pictures.

CREATE OR REPLACE FUNCTION picsearch.add(pictures jsonb) RETURNS integer
LANGUAGE sql AS $$
    SELECT count(*) FROM picsearch._write(ARRAY(SELECT jsonb_populate_recordset(NULL::picsearch.incoming, pictures)))
$$;
COMMENT ON FUNCTION picsearch.add IS
    'Adds or replaces pictures from a JSON list of {key, tags, title, description, attributes}, keeping their pixels. '
    'Gives the number that changed';

CREATE OR REPLACE FUNCTION picsearch.remove(keys text[]) RETURNS integer
LANGUAGE sql AS $$
    WITH removed AS (
        DELETE FROM picsearch.pictures
        WHERE id = ANY (ARRAY(SELECT id FROM picsearch.pictures WHERE key = ANY (keys) ORDER BY key FOR UPDATE))
        RETURNING id)
    SELECT count(*) FROM removed
$$;
COMMENT ON FUNCTION picsearch.remove IS 'Removes pictures by key. Gives the number that there were';
