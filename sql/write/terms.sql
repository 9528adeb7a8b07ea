-- The terms: each spelling of a tag, and each word of the documents.

-- The stems that find a term. A tag of one word is found by that word, and one of several also by them run together.
CREATE OR REPLACE FUNCTION picsearch._term_stems(field integer, words text, language text) RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN field = picsearch._word_field() OR words LIKE '% %' THEN picsearch._phrase_stems(words, language)
        ELSE '{}' END
$$;

-- Maps each name to a term of this field, which is made if need be: {name: [id, folded]}.
-- A known term is locked as a foreign key would lock it, so that _forget_terms leaves it.
CREATE OR REPLACE FUNCTION picsearch._intern(in_field integer, names text[]) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    language CONSTANT text := picsearch._language();
    vocabulary jsonb;
BEGIN
    WITH wanted AS MATERIALIZED (
        SELECT n.name, known.id,
               coalesce(known.folded,
                        CASE in_field WHEN picsearch._tag_field() THEN picsearch.fold(n.name) ELSE n.name END) AS folded
        FROM unnest(names) n (name) LEFT JOIN LATERAL (
            SELECT t.id, t.folded FROM picsearch.terms t WHERE t.name = n.name AND t.field + 0 = in_field
            ORDER BY t.id + 0 LIMIT 1 FOR KEY SHARE) known ON true
    ), made AS (
        INSERT INTO picsearch.terms (field, name, folded, words, stems)
        SELECT in_field, name, folded, words, picsearch._term_stems(in_field, words, language)
        FROM wanted, LATERAL (
            SELECT CASE in_field WHEN picsearch._tag_field() THEN picsearch._words(name) ELSE name END
            OFFSET 0) _ (words)
        WHERE id IS NULL AND folded <> '' ORDER BY name COLLATE "C"
        RETURNING name, id, folded
    )
    SELECT jsonb_object_agg(name, jsonb_build_array(id, folded)) INTO vocabulary
    FROM (SELECT * FROM wanted WHERE id IS NOT NULL UNION ALL SELECT * FROM made) every;
    RETURN vocabulary;
END $$;

-- Some pictures with the terms of their tags, one for those that fold alike.
CREATE OR REPLACE FUNCTION picsearch._with_terms(batch picsearch.pictures[]) RETURNS SETOF picsearch.pictures
LANGUAGE plpgsql AS $$
DECLARE
    vocabulary CONSTANT jsonb := picsearch._intern(picsearch._tag_field(), ARRAY(
        SELECT DISTINCT unnest(p.tags) FROM unnest(batch) p));
    picture picsearch.pictures;
BEGIN
    FOREACH picture IN ARRAY batch LOOP
        picture.terms := ARRAY(
            SELECT min((term -> 0)::integer) FROM (SELECT vocabulary -> unnest(picture.tags) AS term) each
            WHERE term IS NOT NULL GROUP BY (term ->> 1) COLLATE "C");
        RETURN NEXT picture;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION picsearch._unused_terms() RETURNS TABLE (id integer)
LANGUAGE sql STABLE AS $$
    SELECT id FROM picsearch.terms t WHERE CASE field
        WHEN 1 THEN (SELECT true FROM picsearch.links WHERE term = t.id ORDER BY size LIMIT 1)
        ELSE (SELECT true FROM picsearch.postings WHERE lexeme = t.folded ORDER BY rank LIMIT 1) END IS NULL
$$;

-- Deletes the terms that no picture uses. It passes over those that a writer holds, and looks again once it holds the
-- rest, for a writer that committed in between. Ids are never used again, so a run's lists only lose these terms.
CREATE OR REPLACE FUNCTION picsearch._forget_terms() RETURNS void
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    held integer[];
BEGIN
    held := ARRAY(SELECT id FROM picsearch.terms WHERE id = ANY (ARRAY(SELECT id FROM picsearch._unused_terms()))
                  FOR UPDATE SKIP LOCKED);
    DELETE FROM picsearch.terms WHERE id = ANY (ARRAY(SELECT id FROM picsearch._unused_terms() WHERE id = ANY (held)));
END $$;
