-- Keeps each picture's document and postings in step with its tags and text.

-- Whether a tag is one folded word. Most are, and those need no more work.
CREATE OR REPLACE FUNCTION picsearch._is_plain_tag(tag text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT octet_length(tag) <= picsearch._letters('longest') AND tag COLLATE "C" ~ '^[a-z0-9]+$'
$$;

-- A picture's texts but its plain tags, each with its tsvector weight, its words and their impact, and a tag's term.
CREATE OR REPLACE FUNCTION picsearch._texts(p picsearch.pictures, title text, description text, name text)
RETURNS TABLE (weight text, text text, words text, impact integer, term integer) LANGUAGE sql STABLE AS $$
    SELECT 'B', p.title, title, picsearch._impact('title') + picsearch._title_share(title), NULL::integer
    WHERE title <> ''
    UNION ALL SELECT 'D', p.name, _texts.name, picsearch._impact('name'), NULL WHERE _texts.name <> ''
    UNION ALL SELECT 'C', p.description, description, picsearch._impact('description'), NULL WHERE description <> ''
    UNION ALL
    SELECT 'A', t.name COLLATE "default", t.words COLLATE "default", CASE
        WHEN t.words LIKE '% %' THEN picsearch._impact('inside a tag')
        WHEN t.words = t.name THEN picsearch._impact('tag') ELSE picsearch._impact('folded tag') END, t.id
    FROM picsearch.terms t WHERE t.id = ANY (p.terms) AND NOT picsearch._is_plain_tag(t.name)
    UNION ALL  -- as catalogues write them: "dog, poodle" and "dog - non-specific"
    SELECT 'A', head, picsearch._words(head), picsearch._impact('head of a tag'), NULL FROM (
        SELECT substring(tag COLLATE "C", '^([^ ]+?)(?:, | - | [(])') COLLATE "default" FROM unnest(p.tags) tag
        WHERE tag COLLATE "C" LIKE '% %' OFFSET 0) _ (head)
    WHERE head IS NOT NULL
    UNION ALL
    SELECT 'D', parent, picsearch._words(parent), picsearch._impact('parent'), NULL
    FROM (SELECT DISTINCT jsonb_path_query(p.hierarchies, '$[*][0 to last - 1]') #>> '{}') _ (parent)
    WHERE p.hierarchies IS NOT NULL
$$;

-- A text's words, and its words in its other spellings.
CREATE OR REPLACE FUNCTION picsearch._spellings(text text, words text) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_remove(ARRAY[words] || CASE WHEN text <> words THEN ARRAY[
        picsearch._words(picsearch._closed_up(text)), picsearch._words(picsearch._without_umlauts(text))] END, NULL)
$$;

-- A word is worth more in a short title.
CREATE OR REPLACE FUNCTION picsearch._title_share(words text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT picsearch._impact('shared by a title') / (1 + length(words) - length(replace(words, ' ', '')))
$$;

-- Words between spaces, without the endings of most plurals. It only tells whether a second field adds to a score.
CREATE OR REPLACE FUNCTION picsearch._rough(words text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(replace(' ' || words || ' ', 's ', ' '), 'e ', ' ') COLLATE "C"
$$;

-- What a picture adds to the impact of some words that have a weight: a little for each other field that has them.
CREATE OR REPLACE FUNCTION picsearch._bonus(words text, weight text, other picsearch.fields) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE weight WHEN 'A' THEN -other.penalty ELSE 0 END
        + CASE WHEN weight = 'A' AND other.title IS NOT NULL AND strpos(other.title, picsearch._rough(words)) > 0
               THEN picsearch._impact('also title') + other.title_share
               WHEN weight = 'B' AND strpos(other.tags, picsearch._rough(words)) > 0
               THEN picsearch._impact('also a tag') ELSE 0 END
        + CASE WHEN weight IN ('A', 'B') AND other.description IS NOT NULL
               THEN sign(strpos(other.description, picsearch._rough(words)))::integer ELSE 0 END
          * picsearch._impact('also description')
        + CASE WHEN weight <> 'D' AND other.name IS NOT NULL
               THEN sign(strpos(other.name, picsearch._rough(words)))::integer ELSE 0 END
          * picsearch._impact('also name')
$$;

-- A picture's lexemes, and the impact of each in its best place. A title has a lexeme for all of it, and so has a tag
-- that is not one plain word. A text with compounds or umlauts comes again in its other spellings.
CREATE OR REPLACE FUNCTION picsearch._document(p picsearch.pictures, OUT lexemes tsvector, OUT impacts jsonb)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    title_words CONSTANT text := picsearch._words(p.title);
    description_words CONSTANT text := picsearch._words(p.description);
    name_words CONSTANT text := picsearch._words(p.name);
    other CONSTANT picsearch.fields := ROW(
        CASE WHEN title_words <> '' THEN picsearch._rough(picsearch._words(array_to_string(p.tags, ' '))) END,
        picsearch._rough(title_words), picsearch._rough(description_words), picsearch._rough(name_words),
        picsearch._title_share(title_words), picsearch._tag_count_penalty(cardinality(p.terms)));
    plain_tags integer;
    source record;
    words text;
    whole text;
    lexeme text;
    place integer := 2;  -- plain tags all have place 1, and are in no phrase
    bytes integer;
    entries text[];
    names text[];
    worth integer[];
BEGIN
    SELECT count(*), ARRAY[string_agg(tag || ':1A', ' ')],
           jsonb_object_agg(tag, picsearch._impact('tag') + picsearch._bonus(tag, 'A', other))
    INTO plain_tags, entries, impacts FROM unnest(p.tags) tag WHERE picsearch._is_plain_tag(tag);
    IF plain_tags < cardinality(p.tags) OR num_nonnulls(p.title, p.description, p.name, p.hierarchies) > 0 THEN
        bytes := coalesce(octet_length(entries[1]), 0);
        FOR source IN SELECT * FROM picsearch._texts(p, title_words, description_words, name_words) LOOP
            FOREACH words IN ARRAY picsearch._spellings(source.text, source.words) LOOP
                whole := CASE WHEN source.weight = 'B' THEN picsearch._title_lexeme(words)
                              WHEN words <> source.text OR words LIKE '% %' THEN picsearch._tag_lexeme(source.term) END;
                -- The whole's lexeme, even a null one, takes a place, so that no phrase runs on into the next text.
                FOREACH lexeme IN ARRAY array_append(string_to_array(words, ' '), whole) LOOP
                    place := 1 + place % picsearch._max_position();
                    CONTINUE WHEN lexeme IS NULL OR bytes > picsearch._max_document_bytes();
                    worth := array_append(worth, CASE
                        WHEN lexeme IS DISTINCT FROM whole
                            THEN source.impact + picsearch._bonus(lexeme, source.weight, other)
                        WHEN source.weight = 'A'
                            THEN picsearch._impact('whole tag') + picsearch._bonus(words, 'A', other)
                        ELSE picsearch._impact('whole title') + picsearch._bonus(words, 'B', other) END);
                    lexeme := picsearch._lexeme(lexeme);
                    names := array_append(names, lexeme);
                    entries := array_append(entries, '''' || lexeme || ''':' || place::text || source.weight);
                    bytes := bytes + octet_length(entries[cardinality(entries)]);
                END LOOP;
            END LOOP;
        END LOOP;
        SELECT coalesce(rest || impacts, rest, impacts) INTO impacts FROM (  -- of equal keys, the last stays
            SELECT jsonb_object_agg(name, impact ORDER BY impact) FROM unnest(names, worth) _ (name, impact)) _ (rest);
    END IF;
    lexemes := nullif(array_to_string(entries, ' '), '');
END $$;

-- Makes the documents of some pictures anew. A picture that is gone, or has no words, has none.
CREATE OR REPLACE FUNCTION picsearch._index_words(ids integer[]) RETURNS void
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    words text[];
BEGIN
    WITH old AS (DELETE FROM picsearch.documents WHERE picture = ANY (ids) RETURNING key, impacts)
    DELETE FROM picsearch.postings WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM picsearch.postings
                WHERE (lexeme, rank, key) = (each.lexeme, -each.impact::integer, old.key))
        FROM old, jsonb_each(old.impacts) each (lexeme, impact)));

    WITH new AS (
        INSERT INTO picsearch.documents (picture, key, lexemes, impacts)
        SELECT p.id, p.key, d.lexemes, d.impacts FROM picsearch.pictures p, picsearch._document(p) d
        WHERE p.id = ANY (ids) AND d.lexemes IS NOT NULL RETURNING picture, key, impacts
    ), posted AS (
        INSERT INTO picsearch.postings (lexeme, rank, key, picture)
        SELECT each.lexeme, -each.impact::integer, new.key, new.picture
        FROM new, jsonb_each(new.impacts) each (lexeme, impact) ORDER BY each.lexeme COLLATE "C" RETURNING lexeme)
    SELECT array_agg(lexeme) INTO words FROM (SELECT DISTINCT lexeme FROM posted WHERE picsearch._is_word(lexeme)) used;
    PERFORM picsearch._intern(picsearch._word_field(), words);
END $$;

CREATE OR REPLACE FUNCTION picsearch._follow_words() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
    ids integer[];
BEGIN
    CASE TG_OP
    WHEN 'INSERT' THEN
        ids := ARRAY(SELECT id FROM new_rows);
    WHEN 'DELETE' THEN
        ids := ARRAY(SELECT id FROM old_rows);
    ELSE
        ids := ARRAY(SELECT id FROM (
            SELECT id, key, tags, title, description, name, hierarchies FROM new_rows
            EXCEPT SELECT id, key, tags, title, description, name, hierarchies FROM old_rows) reworded);
    END CASE;
    IF ids <> '{}' THEN
        PERFORM picsearch._index_words(ids);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER follow_inserted_words AFTER INSERT ON picsearch.pictures
REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION picsearch._follow_words();
CREATE OR REPLACE TRIGGER follow_updated_words AFTER UPDATE ON picsearch.pictures
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION picsearch._follow_words();
CREATE OR REPLACE TRIGGER follow_deleted_words AFTER DELETE ON picsearch.pictures
REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION picsearch._follow_words();
