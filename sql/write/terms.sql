-- A picture's terms: its tags, and the words of its title and description.

-- Maps each name to a term of this field, which is made if need be: {name: [id, folded]}.
CREATE OR REPLACE FUNCTION picsearch._intern(in_field integer, names text[]) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    vocabulary jsonb;
BEGIN
    WITH wanted AS MATERIALIZED (
        SELECT n.name, known.id, coalesce(known.folded, picsearch.fold(n.name)) AS folded
        FROM unnest(names) n (name) LEFT JOIN LATERAL (
            SELECT t.id, t.folded FROM picsearch.terms t WHERE t.name = n.name AND t.field + 0 = in_field
            ORDER BY t.id LIMIT 1) known ON true
        WHERE in_field = 1 OR length(n.name) <= 250  -- a longer word is no word, and would not fit in an index
    ), made AS (
        INSERT INTO picsearch.terms (field, name, folded, words, stems)
        SELECT in_field, name, folded, words, picsearch._stems(words)
        FROM wanted, picsearch._words(name) words WHERE id IS NULL AND folded <> '' ORDER BY name COLLATE "C"
        RETURNING name, id, folded
    )
    SELECT jsonb_object_agg(name, jsonb_build_array(id, folded)) INTO vocabulary
    FROM (SELECT * FROM wanted WHERE id IS NOT NULL UNION ALL SELECT * FROM made) every;
    RETURN vocabulary;
END $$;

-- The terms of some names, one for those that fold alike.
CREATE OR REPLACE FUNCTION picsearch._terms(names text[], vocabulary jsonb) RETURNS TABLE (terms integer[])
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT min((term -> 0)::integer) FROM (SELECT vocabulary -> unnest(names) AS term) each
                 WHERE term IS NOT NULL GROUP BY (term ->> 1) COLLATE "C") OFFSET 0
$$;

-- Some pictures with the columns that follow from their tags and text.
CREATE OR REPLACE FUNCTION picsearch._with_terms(batch picsearch.pictures[]) RETURNS SETOF picsearch.pictures
LANGUAGE plpgsql AS $$
DECLARE
    tag_terms CONSTANT jsonb := picsearch._intern(1, ARRAY(SELECT DISTINCT unnest(p.tags) FROM unnest(batch) p));
    title_terms CONSTANT jsonb := picsearch._intern(2, ARRAY(
        SELECT DISTINCT string_to_table(picsearch._words(p.title), ' ') FROM unnest(batch) p));
    description_terms CONSTANT jsonb := picsearch._intern(3, ARRAY(
        SELECT DISTINCT string_to_table(picsearch._words(p.description), ' ') FROM unnest(batch) p));
    picture picsearch.pictures;
BEGIN
    FOREACH picture IN ARRAY batch LOOP
        SELECT a.terms || b.terms || c.terms, ARRAY[cardinality(a.terms), cardinality(b.terms), cardinality(c.terms)]
        INTO picture.terms, picture.sizes
        FROM picsearch._terms(picture.tags, tag_terms) a,
             picsearch._terms(string_to_array(picsearch._words(picture.title), ' '), title_terms) b,
             picsearch._terms(string_to_array(picsearch._words(picture.description), ' '), description_terms) c;
        RETURN NEXT picture;
    END LOOP;
END $$;
