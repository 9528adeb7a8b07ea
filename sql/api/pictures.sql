-- Writing pictures, and reading them back.

CREATE OR REPLACE FUNCTION picsearch.add(pictures jsonb, filter jsonb DEFAULT NULL) RETURNS integer
LANGUAGE sql AS $$
    SELECT picsearch._add(pictures, filter)
$$;
COMMENT ON FUNCTION picsearch.add(jsonb, jsonb) IS
    'Adds or replaces pictures from a JSON list of {key, tags, title, description, attributes}, keeping their pixels. '
    'Gives the number that changed';

CREATE OR REPLACE FUNCTION picsearch.update(edits jsonb, filter jsonb DEFAULT NULL) RETURNS integer
LANGUAGE sql AS $$
    SELECT picsearch._update(edits, filter)
$$;
COMMENT ON FUNCTION picsearch.update IS
    'Changes only what a JSON list of {key, tags, add_tags, remove_tags, title, description, attributes} gives. '
    'Gives the number that changed';

CREATE OR REPLACE FUNCTION picsearch.rename_tag(old text, new text, filter jsonb DEFAULT NULL) RETURNS integer
LANGUAGE sql AS $$
    SELECT picsearch._rename_tag(old COLLATE "default", new COLLATE "default", filter)
$$;
COMMENT ON FUNCTION picsearch.rename_tag IS 'Renames a tag, or merges it into another. Gives the number of pictures';

CREATE OR REPLACE FUNCTION picsearch.remove(keys text[] DEFAULT NULL, filter jsonb DEFAULT NULL) RETURNS integer
LANGUAGE sql AS $$
    SELECT picsearch._refuse('Give the keys of the pictures to remove, or a filter with a condition.')
    WHERE keys IS NULL
        AND picsearch._is_vacuous(picsearch._filter_condition(
            coalesce(nullif(filter - '$within', '{}'), filter, '{}')));
    SELECT picsearch._remove(coalesce(keys COLLATE "default", picsearch._passing_keys(predicate)), predicate)
    FROM (SELECT picsearch._compile_filter(filter) OFFSET 0) _ (predicate);
$$;
COMMENT ON FUNCTION picsearch.remove(text[], jsonb) IS
    'Removes the pictures that have one of the keys, or pass the filter, or both. Gives their number';

CREATE OR REPLACE FUNCTION picsearch.get(picture text, filter jsonb DEFAULT NULL)
RETURNS TABLE (key text, tags text[], title text, description text, attributes jsonb, hierarchies jsonb,
               path text, has_pixels boolean, embedding bytea)
LANGUAGE sql STABLE AS $$
    SELECT p.key, p.tags, p.title, p.description, p.attributes, p.hierarchies, i.path, i.hash16 IS NOT NULL,
           (SELECT vector FROM picsearch.vectors v WHERE v.picture = p.id AND v.space ^@ 'host:')
    FROM picsearch._picture($1 COLLATE "default", picsearch._compile_filter(filter)) p
    LEFT JOIN picsearch.images i ON i.picture = p.id
$$;
COMMENT ON FUNCTION picsearch.get IS 'One picture as it was given';

CREATE OR REPLACE VIEW picsearch.catalog AS
SELECT key AS picture, title, description, tags, attributes FROM picsearch.pictures;
COMMENT ON VIEW picsearch.catalog IS 'Every picture, as it was given';
