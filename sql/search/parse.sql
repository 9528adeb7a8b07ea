-- From a query's text to the terms that it matches.

-- A match's level ranks it before its TF-IDF does. Levels and their fields:
--   8  the whole query is a tag, as spelled      7  the same, folded                        field 1
--   6  a word or phrase of the query is a tag    5  it is inside a tag      4  inflected    field 1
--   3  it is in the title                        2  inflected                               field 2
--   1  it is in the description                  0  inflected                               field 3
CREATE OR REPLACE FUNCTION picsearch._field(level integer) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(1, 3 - level / 2)
$$;

-- The words and "phrases" of a query, folded. OR puts its neighbours in one clause; excluded ones are in clause 0.
CREATE OR REPLACE FUNCTION picsearch._tokens(query text) RETURNS TABLE (clause integer, word text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    token text[];
    clauses integer := 0;
    tokens integer := 0;
    joined boolean := false;
BEGIN
    FOR token IN SELECT regexp_matches(
        translate(normalize(query, NFKC), '“”„', '"""') COLLATE "C", E'(-?)(?:"([^"]*)"?|([^\\s"]+))', 'g')
    LOOP
        IF token[3] = 'OR' AND token[1] = '' THEN
            joined := clauses > 0;
            CONTINUE;
        END IF;
        word := picsearch.fold(coalesce(token[2], token[3]));
        CONTINUE WHEN word = '';
        tokens := tokens + 1;
        IF tokens > 100 THEN
            PERFORM picsearch._refuse('A query may have at most 100 words. Shorten it.');
        ELSIF token[1] = '' AND NOT joined THEN
            clauses := clauses + 1;
        END IF;
        clause := CASE WHEN token[1] = '' THEN clauses ELSE 0 END;
        joined := false;
        RETURN NEXT;
    END LOOP;
END $$;

-- The terms that a folded word or phrase matches, by level.
CREATE OR REPLACE FUNCTION picsearch._lookup(word text) RETURNS TABLE (level integer, terms integer[], phrase text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    its_words CONSTANT text := picsearch._words(word);
    its_stems CONSTANT text[] := picsearch._stems(its_words);
    is_phrase CONSTANT boolean := cardinality(its_stems) > 1;
    -- Text is indexed word by word, so a phrase is found by its longest word, which is likely its rarest.
    longest CONSTANT text := (SELECT w FROM string_to_table(its_words, ' ') w ORDER BY length(w) DESC, w LIMIT 1);
BEGIN
    RETURN QUERY
    SELECT found.level, array_agg(id), CASE WHEN is_phrase AND found.level < 4 THEN its_words END
    FROM (
        SELECT id, 6 FROM picsearch.terms WHERE field = 1 AND folded = word
        UNION ALL
        SELECT id, CASE WHEN field > 1 THEN 6 - 2 * field + (words = its_words)::integer
                        WHEN picsearch._has_phrase(words, its_words) THEN 5
                        WHEN picsearch._has_phrase(array_to_string(stems, ' '), array_to_string(its_stems, ' '))
                        THEN 4 END
        FROM picsearch.terms WHERE its_words <> '' AND stems @> its_stems AND NOT (field = 1 AND folded = word)
        UNION ALL
        SELECT id, 7 - 2 * field FROM picsearch.terms WHERE is_phrase AND field IN (2, 3) AND folded = longest
    ) found (id, level)
    WHERE found.level IS NOT NULL GROUP BY found.level;
END $$;

-- The whole query read as one tag, so that a tag typed as it is finds its pictures first.
CREATE OR REPLACE FUNCTION picsearch._parse_as_tag(query text) RETURNS picsearch.word_match[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tag text;
BEGIN
    IF length(query) > 2000 THEN
        PERFORM picsearch._refuse('A query may have at most 2000 characters. Shorten it.');
    END IF;
    tag := picsearch.fold(query);
    RETURN ARRAY(
        WITH spellings AS (
            SELECT id, CASE WHEN normalize(name) = normalize(btrim(query)) THEN 8 ELSE 7 END AS level
            FROM picsearch.terms WHERE field = 1 AND folded = tag)
        SELECT (1, tag, r.pictures, r.idf, level, array_agg(id), NULL)::picsearch.word_match
        FROM spellings, picsearch._rarity(tag, ARRAY(SELECT id FROM spellings)) r GROUP BY level, r.pictures, r.idf);
END $$;

-- The query read as words, less the pictures that _parse_as_tag finds. A word that matches nothing has empty terms.
CREATE OR REPLACE FUNCTION picsearch._parse(query text, predicate picsearch.predicate) RETURNS picsearch.word_match[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    whole CONSTANT text := picsearch.fold(query);
    matches picsearch.word_match[] :=
        ARRAY[(0, whole, 0, 0, 7, picsearch._tag_terms(whole), NULL)::picsearch.word_match];
    token record;
BEGIN
    FOR token IN
        SELECT clause, word, idle AND bool_or(NOT idle AND clause > 0) OVER () AS skipped
        FROM picsearch._tokens(query), LATERAL (
            -- Punctuation and common words need not match, unless they are tags or the query has nothing else.
            SELECT CASE WHEN clause = 0 THEN false
                        WHEN word IN ('the', 'and', 'of') THEN true  -- as tags, these are the debris of split phrases
                        WHEN picsearch._words(word) = '' OR ts_lexize('pg_catalog.english_stem', word) = '{}'
                        THEN NOT picsearch._in_use(picsearch._tag_terms(word), predicate, NULL)
                        ELSE false END OFFSET 0) _ (idle)
    LOOP
        CONTINUE WHEN token.skipped;
        matches := matches || ARRAY(
            WITH found AS (SELECT * FROM picsearch._lookup(token.word))
            SELECT (token.clause, token.word, r.pictures, r.idf, coalesce(level, 0), coalesce(terms, '{}'), phrase
                   )::picsearch.word_match
            FROM picsearch._rarity(token.word, ARRAY(SELECT unnest(terms) FROM found)) r LEFT JOIN found ON true);
    END LOOP;
    RETURN matches;
END $$;
