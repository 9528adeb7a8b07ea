-- What an edit makes of a picture. An edit is a JSON object with the picture's key, and a verb says how to read it.

-- Some tags in their order, each once, without those that are among `dropped`.
CREATE OR REPLACE FUNCTION picsearch._tags_less(tags jsonb, dropped jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT coalesce(jsonb_agg(tag ORDER BY place), '[]') FROM (
        SELECT tag COLLATE "C", min(place) FROM jsonb_array_elements_text(tags) WITH ORDINALITY given (tag, place)
        WHERE tag NOT IN (SELECT value FROM jsonb_array_elements_text(dropped) WHERE value IS NOT NULL)
        GROUP BY 1) kept (tag, place));
END $$;

-- add: every field is replaced, but what the picture's file told of it stays, as its pixels do.
CREATE OR REPLACE FUNCTION picsearch._replacement(picture picsearch.pictures, edit jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN edit || jsonb_build_object('attributes', (
        SELECT coalesce(jsonb_object_agg(told.key, told.value), '{}')
        FROM picsearch.sources s, jsonb_each(s.brought -> 'attributes') told
        WHERE (s.picture, s.source) = (_replacement.picture.id, 'file')
            AND _replacement.picture.attributes -> told.key = told.value) || (edit -> 'attributes'));
END $$;

-- update: only the given fields change. Attributes merge, and tags are added and removed as they fold.
CREATE OR REPLACE FUNCTION picsearch._amendment(picture picsearch.pictures, edit jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    kept text[];
BEGIN
    IF edit ?| '{add_tags, remove_tags}' THEN
        kept := ARRAY(
            SELECT tag FROM jsonb_array_elements_text(coalesce(edit -> 'tags', to_jsonb(picture.tags))) tag
            WHERE picsearch.fold(tag) NOT IN (SELECT picsearch.fold(jsonb_array_elements_text(edit -> 'remove_tags'))));
        edit := edit || jsonb_build_object('tags', ARRAY(
            SELECT (array_agg(tag ORDER BY place))[1]
            FROM unnest(kept || ARRAY(SELECT jsonb_array_elements_text(edit -> 'add_tags')))
                 WITH ORDINALITY _ (tag, place)
            GROUP BY picsearch.fold(tag) COLLATE "C" ORDER BY min(place)));
    END IF;
    IF edit ? 'attributes' THEN
        edit := edit || jsonb_build_object('attributes', (picture.attributes || (edit -> 'attributes'))
            - ARRAY(SELECT key FROM jsonb_each(edit -> 'attributes') WHERE value = 'null'));
    END IF;
    RETURN edit;
END $$;

-- One value after a source has given it. A source takes back only its own, and one that yields changes no other.
CREATE OR REPLACE FUNCTION picsearch._merged_value(stored jsonb, before jsonb, given jsonb, yields boolean)
RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN NOT yields AND given <> 'null' OR coalesce(stored, 'null') = coalesce(before, 'null') THEN given
                ELSE stored END
$$;

-- merge: the edit is {key, source, before, after, yields, version}, with what a source brought before and brings now.
-- It also yields if the picture has been written since the source was read, when the picture had this `version`.
CREATE OR REPLACE FUNCTION picsearch._merger(picture picsearch.pictures, edit jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored CONSTANT jsonb := to_jsonb(picture);
    before CONSTANT jsonb := edit -> 'before';
    after CONSTANT jsonb := edit -> 'after';
    yields CONSTANT boolean := edit -> 'yields' = 'true'
        OR (SELECT xmin::text FROM picsearch.pictures WHERE id = picture.id) IS DISTINCT FROM edit ->> 'version';
    others CONSTANT jsonb := (
        SELECT jsonb_agg(tag) FROM picsearch.sources s, jsonb_array_elements(s.brought -> 'tags') tag
        WHERE s.picture = _merger.picture.id AND s.source <> edit ->> 'source');
BEGIN
    RETURN jsonb_build_object(
        'tags', picsearch._tags_less(
            picsearch._tags_less(after -> 'tags',
                                 CASE WHEN yields THEN picsearch._tags_less(before -> 'tags', stored -> 'tags') END)
            || picsearch._tags_less(stored -> 'tags', picsearch._tags_less(before -> 'tags', others)), NULL),
        'attributes', (
            SELECT coalesce(jsonb_object_agg(name, value), '{}')
            FROM jsonb_object_keys(picture.attributes || coalesce(after -> 'attributes', '{}')) name,
                 picsearch._merged_value(picture.attributes -> name, before -> 'attributes' -> name,
                                         after -> 'attributes' -> name, yields) value
            WHERE value IS NOT NULL)
    ) || (SELECT jsonb_object_agg(
              field, picsearch._merged_value(stored -> field, before -> field, after -> field, yields))
          FROM unnest('{title, description, hierarchies, name}'::text[]) field);
END $$;

-- A picture after an edit. It is null before, if it is new.
CREATE OR REPLACE FUNCTION picsearch._edited(picture picsearch.pictures, verb text, edit jsonb)
RETURNS picsearch.pictures LANGUAGE plpgsql STABLE AS $$
DECLARE
    edited picsearch.pictures := jsonb_populate_record(picture, CASE
        WHEN picture.id IS NULL THEN coalesce(edit -> 'after', edit)
        WHEN verb = 'add' THEN picsearch._replacement(picture, edit)
        WHEN verb = 'update' THEN picsearch._amendment(picture, edit)
        WHEN verb = 'merge' THEN picsearch._merger(picture, edit) END);
    fault text;
BEGIN
    edited.key := edit ->> 'key';
    edited.tags := coalesce(edited.tags, '{}');
    edited.attributes := coalesce(edited.attributes, '{}');
    fault := picsearch._fault(edited);
    IF fault IS NOT NULL THEN
        PERFORM picsearch._refuse(format('The picture %s is refused: %s.', to_json(left(edited.key, 60)), fault));
    END IF;
    edited.measures := picsearch._measures(edited.attributes);
    RETURN edited;
END $$;
