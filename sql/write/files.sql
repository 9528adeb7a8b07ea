-- Following files: which have been read as they are now, and which have moved.

-- Whether an image has all that decoding gives. One with no file to go back to needs a model's embedding too.
CREATE OR REPLACE FUNCTION picsearch._is_signed(owner integer, digest bytea, model text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN digest IS NOT NULL AND (model IS NULL OR EXISTS (
        SELECT FROM picsearch.vectors WHERE picture = owner AND space = 'model:' || model));
END $$;

-- Whether a picture's key is its file's path in a folder, and so may change with it. For one that format 1 stored,
-- only the end of its key tells.
CREATE OR REPLACE FUNCTION picsearch._follows_file(owner integer, key text, path text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(bool_or(source = 'file'), starts_with(reverse(key), split_part(reverse(path), '/', 1)))
            FROM picsearch.sources WHERE picture = owner);
END $$;

-- Gives pictures the keys, paths and stamps of the files that they have become. They keep their ids, and with them
-- all else. One whose file is no longer `old_path` stays as it is.
CREATE OR REPLACE FUNCTION picsearch._move(
    old_keys text[], old_paths text[], new_keys text[], new_paths text[], stamps text[]) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    ids integer[];
BEGIN
    PERFORM picsearch._lock(old_keys || new_keys, NULL);
    WITH placed AS (
        UPDATE picsearch.images i SET path = m.new_path, stamp = m.stamp
        FROM unnest(old_keys, old_paths, new_keys, new_paths, stamps) m (old_key, old_path, new_key, new_path, stamp),
             LATERAL (SELECT id FROM picsearch.pictures WHERE key = m.old_key COLLATE "C" OFFSET 0) p
        WHERE i.picture = p.id AND i.path = m.old_path RETURNING p.id, m.old_key, m.new_key)
    SELECT array_agg(id), array_agg(old_key), array_agg(new_key) INTO ids, old_keys, new_keys
    FROM placed WHERE old_key <> new_key;

    -- Keys are unique row by row, so a picture whose key another one takes steps aside first.
    UPDATE picsearch.pictures SET key = gen_random_uuid()
    WHERE key = ANY (ARRAY(SELECT unnest(old_keys) COLLATE "C" INTERSECT SELECT unnest(new_keys)));
    UPDATE picsearch.pictures p SET key = m.new_key FROM unnest(ids, new_keys) m (id, new_key) WHERE p.id = m.id;
    PERFORM picsearch._move_marks(jsonb_object(old_keys, new_keys)) WHERE ids IS NOT NULL;
END $$;

-- Makes the marks follow a JSON object {old key: new key}.
CREATE OR REPLACE FUNCTION picsearch._move_marks(moves jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    marks picsearch.different[];
BEGIN
    WITH old AS (DELETE FROM picsearch.different d WHERE moves ? d.key OR moves ? d.other RETURNING d)
    SELECT array_agg(d) INTO marks FROM old;
    INSERT INTO picsearch.different (key, other)
    SELECT least(one, two), greatest(one, two) FROM (
        SELECT coalesce(moves ->> key, key) COLLATE "C", coalesce(moves ->> other, other) COLLATE "C"
        FROM unnest(marks)) renamed (one, two)
    ON CONFLICT DO NOTHING;
END $$;
