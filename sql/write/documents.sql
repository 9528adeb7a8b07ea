-- Keeps each picture's document and postings in step with its tags and text.

-- A picture's texts, each with its tsvector weight, the impact of its words, and a lexeme that stands for all of it.
-- A tag of one plain word needs none. A text with compounds or umlauts comes again in its other spellings.
CREATE OR REPLACE FUNCTION picsearch._texts(p picsearch.pictures)
RETURNS TABLE (weight text, words text, impact integer, whole text, whole_impact integer) LANGUAGE sql STABLE AS $$
    SELECT weight, words, impact - penalty + CASE weight
               WHEN 'A' THEN CASE WHEN words LIKE '% %' THEN picsearch._impact('inside a tag')
                                  WHEN words = text THEN picsearch._impact('tag')
                                  ELSE picsearch._impact('folded tag') END
               WHEN 'B' THEN picsearch._title_share(words) ELSE 0 END,
           CASE WHEN weight = 'B' AND words <> '' THEN picsearch._title_lexeme(words)
                WHEN weight = 'A' AND (words <> text OR words LIKE '% %') THEN picsearch._tag_lexeme(term) END,
           CASE weight WHEN 'A' THEN picsearch._impact('whole tag') ELSE picsearch._impact('whole title') END - penalty
    FROM (
        VALUES ('B', p.title COLLATE "C", NULL::text, picsearch._impact('title'), 0, NULL::integer),
               ('D', p.name, NULL, picsearch._impact('name'), 0, NULL),
               ('C', p.description, NULL, picsearch._impact('description'), 0, NULL)
        UNION ALL
        SELECT 'A', t.name, t.words, 0, picsearch._tag_count_penalty(p.sizes[1]), t.id
        FROM unnest(p.terms) own (term), LATERAL (SELECT * FROM picsearch.terms WHERE id = own.term OFFSET 0) t
        UNION ALL
        SELECT DISTINCT 'D', jsonb_path_query(p.hierarchies, '$[*][0 to last - 1]') #>> '{}', NULL,
               picsearch._impact('parent'), 0, NULL::integer
        WHERE p.hierarchies IS NOT NULL
    ) given (weight, text, known_words, impact, penalty, term), LATERAL (
        SELECT unnest(ARRAY[coalesce(known_words, picsearch._words(text))] || CASE
            WHEN text IS DISTINCT FROM known_words
            THEN ARRAY[picsearch._words(picsearch._closed_up(text)), picsearch._words(picsearch._without_umlauts(text))]
        END)) spelled (words)
    WHERE text IS NOT NULL AND words IS NOT NULL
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

-- A picture's lexemes, and the impact of each: that of its best place, and a little for each other field that has it.
CREATE OR REPLACE FUNCTION picsearch._document(p picsearch.pictures)
RETURNS TABLE (lexemes tsvector, impacts jsonb) LANGUAGE sql STABLE AS $$
    SELECT string_agg('''' || lexeme || ''':' || (1 + place % picsearch._max_position())::text || weight, ' ')::tsvector,
           jsonb_object_agg(lexeme, impact ORDER BY impact)  -- of equal keys, the last stays
    FROM (
        SELECT picsearch._lexeme(unit.lexeme) AS lexeme, text.weight, row_number() OVER so_far AS place,
               sum(octet_length(unit.lexeme) + 8) OVER so_far AS bytes,
               CASE WHEN unit.lexeme = text.whole THEN text.whole_impact ELSE text.impact END
               + CASE WHEN text.weight = 'B' AND strpos(other.tags, rough) > 0
                      THEN picsearch._impact('also a tag') ELSE 0 END
               + CASE WHEN text.weight = 'A' AND strpos(other.title, rough) > 0
                      THEN picsearch._impact('also title') + other.title_share ELSE 0 END
               + CASE WHEN text.weight IN ('A', 'B') AND strpos(other.description, rough) > 0
                      THEN picsearch._impact('also description') ELSE 0 END
               + CASE WHEN text.weight <> 'D' AND strpos(other.name, rough) > 0
                      THEN picsearch._impact('also name') ELSE 0 END AS impact
        FROM (SELECT picsearch._rough(picsearch._words(array_to_string(p.tags, ' '))), picsearch._rough(title),
                     picsearch._title_share(title), picsearch._rough(picsearch._words(p.description)),
                     picsearch._rough(picsearch._words(p.name))
              FROM (SELECT picsearch._words(p.title) OFFSET 0) _ (title) OFFSET 0
             ) other (tags, title, title_share, description, name),
             -- The whole's lexeme, even a null one, takes a place, so that no phrase runs on into the next text.
             LATERAL (SELECT * FROM picsearch._texts(p) OFFSET 0) text,
             LATERAL (SELECT unnest(array_append(string_to_array(text.words, ' '), text.whole))) unit (lexeme),
             picsearch._rough(CASE WHEN unit.lexeme = text.whole THEN text.words ELSE unit.lexeme END) rough
        WINDOW so_far AS (ROWS UNBOUNDED PRECEDING)) placed
    WHERE lexeme IS NOT NULL AND bytes < picsearch._max_document_bytes() HAVING count(*) > 0
$$;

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
        WHERE p.id = ANY (ids) RETURNING picture, key, impacts
    ), posted AS (
        INSERT INTO picsearch.postings (lexeme, rank, key, picture)
        SELECT each.lexeme, -each.impact::integer, new.key, new.picture
        FROM new, jsonb_each(new.impacts) each (lexeme, impact) ORDER BY each.lexeme COLLATE "C" RETURNING lexeme)
    SELECT array_agg(lexeme) INTO words FROM (SELECT DISTINCT lexeme FROM posted WHERE picsearch._is_word(lexeme)) used;
    PERFORM picsearch._intern(2, words);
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
            SELECT id, key, terms, title, description, name, hierarchies FROM new_rows
            EXCEPT SELECT id, key, terms, title, description, name, hierarchies FROM old_rows) reworded);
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
