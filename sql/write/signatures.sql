-- Writing what pictures look like. The signatures, vectors and codes are worked out in Python.

-- Stores a JSON list of rows of `codes`, each in its nearest cell. Those that name no picture are the `owner`'s.
CREATE OR REPLACE FUNCTION picsearch._write_codes(given jsonb, owner integer DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO picsearch.codes (picture, space, version, cell, code, bias, planes, scale, shift)
    SELECT coalesce(picture, owner), space, version, coalesce((
               SELECT cell FROM picsearch.cells WHERE (space, version) = (c.space, c.version)
               ORDER BY bit_count(centroid # c.code), cell LIMIT 1), 0),  -- the one cell of a seeded projection
           code, coalesce(bias, 0), planes, scale, shift
    FROM jsonb_populate_recordset(NULL::picsearch.codes, given) c
    ON CONFLICT (picture, space, version) DO UPDATE SET (cell, code, bias, planes, scale, shift) = (
        excluded.cell, excluded.code, excluded.bias, excluded.planes, excluded.scale, excluded.shift);
END $$;

-- The spaces that a look replaces, as a pattern: those of its `image`, and the host's if it has an `embedding`.
-- An image that comes with no model's vector leaves the stored one if its pixels are the same,
-- as after an edit of its keywords.
CREATE OR REPLACE FUNCTION picsearch._spaces(owner integer, look jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN '^(' || concat_ws('|', CASE WHEN look ? 'embedding' OR NOT look ? 'image' THEN 'host:' END, CASE
        WHEN NOT look ? 'image' THEN NULL
        WHEN NOT look @? '$.vectors[*].space ? (@ starts with "model:")' AND EXISTS (
            SELECT FROM jsonb_populate_recordset(NULL::picsearch.vectors, look -> 'vectors') given
            WHERE given.space = 'features' AND given.vector = (
                SELECT vector FROM picsearch.vectors WHERE (picture, space) = (owner, 'features'))) THEN 'features'
        ELSE 'features|model:' END) || ')';
END $$;

CREATE OR REPLACE FUNCTION picsearch._same_vectors(owner integer, look jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT (space, vector) FROM picsearch.vectors
                 WHERE picture = owner AND space ~ picsearch._spaces(owner, look) ORDER BY space)
        = ARRAY(SELECT (space, vector) FROM jsonb_populate_recordset(NULL::picsearch.vectors, look -> 'vectors')
                ORDER BY space);
END $$;

-- The row for a look's image, if it has one.
CREATE OR REPLACE FUNCTION picsearch._image(owner integer, look jsonb) RETURNS SETOF picsearch.images
LANGUAGE sql STABLE AS $$
    SELECT * FROM jsonb_populate_record(NULL::picsearch.images,
        nullif(look -> 'image', 'null') || jsonb_build_object('picture', owner))
    WHERE look -> 'image' <> 'null'
$$;

CREATE OR REPLACE FUNCTION picsearch._same_image(owner integer, look jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NOT look ? 'image' OR
        ARRAY(SELECT i FROM picsearch.images i WHERE picture = owner) = ARRAY(SELECT picsearch._image(owner, look));
END $$;

-- Replaces a picture's vectors and their codes with a JSON list of {space, vector, version, code, ...}, in the
-- spaces that match `spaces`.
CREATE OR REPLACE FUNCTION picsearch._write_vectors(owner integer, spaces text, given jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM picsearch.vectors WHERE picture = owner AND space ~ spaces;
    DELETE FROM picsearch.codes WHERE picture = owner AND space ~ spaces;
    INSERT INTO picsearch.vectors (picture, space, vector)
    SELECT owner, space, vector FROM jsonb_populate_recordset(NULL::picsearch.vectors, given);
    PERFORM picsearch._write_codes(given, owner);
END $$;

-- Stores looks, {key, image, embedding, vectors}, and gives the keys that changed. A null image removes the stored one.
-- Without the member `image`, the stored one stays.
CREATE OR REPLACE FUNCTION picsearch._write_looks(looks jsonb[]) RETURNS SETOF text
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    look jsonb;
    owner integer;
    new_vectors boolean;
    new_image boolean;
BEGIN
    FOR look IN SELECT value FROM unnest(looks) value ORDER BY value ->> 'key' COLLATE "C" LOOP
        SELECT id INTO owner FROM picsearch.pictures WHERE key = look ->> 'key' FOR NO KEY UPDATE;
        CONTINUE WHEN NOT FOUND;  -- removed since it was read
        new_vectors := NOT picsearch._same_vectors(owner, look);
        new_image := NOT picsearch._same_image(owner, look);
        IF new_vectors THEN
            PERFORM picsearch._write_vectors(owner, picsearch._spaces(owner, look), look -> 'vectors');
        END IF;
        IF new_image THEN
            DELETE FROM picsearch.images WHERE picture = owner;
            INSERT INTO picsearch.images SELECT * FROM picsearch._image(owner, look);
        END IF;
        IF new_vectors OR new_image THEN
            INSERT INTO picsearch.changes (picture, kind) VALUES (owner, 'look');
            RETURN NEXT look ->> 'key';
        END IF;
    END LOOP;
END $$;
