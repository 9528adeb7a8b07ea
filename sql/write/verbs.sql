-- The writes that a host makes: add, update and rename_tag.

-- The objects of a JSON list. Each member that `types` names must have that type, or be null.
CREATE OR REPLACE FUNCTION picsearch._objects(list jsonb, types jsonb) RETURNS SETOF jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF jsonb_typeof(list) <> 'array' OR list @? 'strict $[*] ? (@.type() != "object")' THEN
        PERFORM picsearch._refuse('Give a JSON list of objects, each with a key.');
    END IF;
    PERFORM picsearch._refuse(format('The %s of %s must be a JSON %s.', member, item -> 'key', type))
    FROM jsonb_array_elements(list) item, jsonb_each_text(types) _ (member, type)
    WHERE jsonb_typeof(item -> member) NOT IN (type, 'null');
    RETURN QUERY SELECT jsonb_array_elements(list);
END $$;

CREATE OR REPLACE FUNCTION picsearch._add(pictures jsonb, filter jsonb) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    changed CONSTANT text[] := ARRAY(SELECT key FROM picsearch._write('add', ARRAY(
        SELECT jsonb_build_object(
            'key', p -> 'key', 'tags', p -> 'tags', 'title', p -> 'title', 'description', p -> 'description',
            'hierarchies', p -> 'hierarchies', 'attributes', coalesce(nullif(p -> 'attributes', 'null'), '{}'))
        FROM picsearch._objects(pictures, '{"attributes": "object"}') p), filter));
BEGIN
    RETURN (SELECT count(*) FROM (
        SELECT unnest(changed) UNION SELECT picsearch._write_looks(ARRAY(
            SELECT (p -> 'look') || jsonb_build_object('key', p -> 'key') FROM jsonb_array_elements(pictures) p
            WHERE jsonb_typeof(p -> 'look') = 'object'))) either);
END $$;

CREATE OR REPLACE FUNCTION picsearch._update(edits jsonb, filter jsonb) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    collections CONSTANT jsonb :=
        '{"tags": "array", "add_tags": "array", "remove_tags": "array", "attributes": "object"}';
    members CONSTANT text[] := '{key, tags, add_tags, remove_tags, title, description, attributes}';
BEGIN
    RETURN (SELECT count(*) FROM picsearch._write('update', ARRAY(
        -- A null takes a title away, but a null list or mapping says nothing.
        SELECT edit - ARRAY(SELECT name FROM jsonb_object_keys(collections) name WHERE edit -> name = 'null')
        FROM picsearch._objects(edits, collections) edit
        WHERE edit - members = '{}' OR (SELECT picsearch._check_choice('A member of an edit', name, VARIADIC members)
                                        FROM jsonb_object_keys(edit - members) name LIMIT 1)), filter));
END $$;

-- Some keywords, with another in place of those that fold to `old`.
CREATE OR REPLACE FUNCTION picsearch._renamed(keywords jsonb, old text, new text) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT jsonb_agg(CASE WHEN picsearch.fold(keyword) = old THEN new ELSE keyword END ORDER BY place)
    FROM jsonb_array_elements_text(keywords) WITH ORDINALITY _ (keyword, place)
$$;

CREATE OR REPLACE FUNCTION picsearch._rename_tag(old text, new text, filter jsonb) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    tagged CONSTANT picsearch.predicate := picsearch._compile_filter(
        jsonb_build_object('$tag', old, '$and', jsonb_build_array(coalesce(filter, '{}'))));
BEGIN
    IF coalesce(picsearch.fold(new), '') = '' THEN
        PERFORM picsearch._refuse('The new tag is empty. To take a tag off pictures, use update.');
    END IF;
    RETURN (SELECT count(*) FROM picsearch._write('update', ARRAY(
        SELECT jsonb_build_object(
            'key', key, 'tags', picsearch._renamed(to_jsonb(tags), picsearch.fold(old), btrim(new)),
            'add_tags', '[]'::jsonb,  -- which merges the tags that now fold alike
            'hierarchies', (SELECT jsonb_agg(coalesce(picsearch._renamed(path, picsearch.fold(old), btrim(new)), path))
                            FROM jsonb_array_elements(hierarchies) path))
        FROM unnest(picsearch._lock(picsearch._passing_keys(tagged), tagged))),
        CASE WHEN filter ? '$within' THEN filter -> '$within' END));
END $$;

CREATE OR REPLACE FUNCTION picsearch._passing_keys(predicate picsearch.predicate) RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT (SELECT key FROM picsearch.pictures WHERE id = passing)
                 FROM unnest(picsearch._all_passing(predicate)) passing)
$$;
