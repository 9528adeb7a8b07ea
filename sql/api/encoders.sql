-- What a client needs to encode a picture, an embedding or a text.

CREATE OR REPLACE FUNCTION picsearch.encoders(known text[] DEFAULT '{}')
RETURNS TABLE (model text, space text, version integer, digest text, weights bytea)
LANGUAGE sql STABLE AS $$
    SELECT model, space COLLATE "default", version, digest,
           CASE WHEN digest <> ALL (known COLLATE "default") THEN weights END
    FROM picsearch._setting('model') model LEFT JOIN (
        SELECT DISTINCT ON (space) * FROM picsearch.projections ORDER BY space, version DESC) newest ON true
$$;
COMMENT ON FUNCTION picsearch.encoders IS
    'The model, and the newest projection of each kind of vector, with its weights unless its digest is known';
