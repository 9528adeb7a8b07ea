-- From a query's text to its tokens.

-- A query's words, "phrases", operators and brackets. Punctuation alone is left out, and so is a stray bracket.
CREATE OR REPLACE FUNCTION picsearch._tokens(query text, language text) RETURNS picsearch.token[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tokens picsearch.token[] := '{}';
    token picsearch.token;
    piece text[];
    lowered text;
    depth integer := 0;
    words integer := 0;
    has_content boolean := false;
BEGIN
    IF length(query) > picsearch._max_query_length() THEN
        PERFORM picsearch._refuse(
            format('A query may have at most %s characters. Shorten it.', picsearch._max_query_length()));
    END IF;
    FOR piece IN SELECT regexp_matches(translate(normalize(query, NFKC), '“”„', '"""') COLLATE "C",
        E'(-?)(?:(tag|title|description|name):)?(?:([()])|"([^"]*)"?|([^\\s"(),;]+))', 'gi')
    LOOP
        token.typed := coalesce(piece[4], piece[5]);
        token.words := picsearch._words(token.typed);
        CONTINUE WHEN token.words = '' OR piece[3] = ')' AND depth = 0;
        depth := depth + CASE piece[3] WHEN '(' THEN 1 WHEN ')' THEN -1 ELSE 0 END;
        token.minus := piece[1] = '-';
        token.weight := CASE lower(piece[2] COLLATE "C")
            WHEN 'tag' THEN 'A' WHEN 'title' THEN 'B' WHEN 'description' THEN 'C' WHEN 'name' THEN 'D' END;
        token.quoted := piece[4] IS NOT NULL;
        token.starred := (token.typed LIKE '%*') IS TRUE;
        lowered := lower(token.typed COLLATE "und-x-icu");
        token.kind := CASE
            WHEN piece[3] IS NOT NULL THEN piece[3]
            WHEN token.minus OR token.quoted OR token.starred OR token.weight IS NOT NULL THEN 'word'
            WHEN token.typed IN ('OR', 'NOT') THEN token.words
            WHEN language = 'english' AND has_content AND lowered IN ('or', 'not', 'without')
                THEN replace(token.words, 'without', 'not')
            WHEN token.typed = 'AND' OR picsearch._is_stop_word(lowered, language) THEN 'stop'
            ELSE 'word' END;
        IF language <> 'english' AND token.kind = 'word' AND NOT token.quoted AND lowered ~ '^[^''’]+[''’].'
            AND picsearch._is_stop_word(substring(lowered, '^[^''’]+'), language) THEN  -- l'arbre
            token.words := picsearch._words(substring(lowered, '[''’].*'));
            CONTINUE WHEN token.words = '';
        END IF;
        has_content := has_content OR token.kind = 'word' AND NOT token.minus
            AND (tokens[cardinality(tokens)]).kind IS DISTINCT FROM 'not';
        words := words + (token.kind IN ('word', 'stop'))::integer;
        IF greatest(words, depth) > picsearch._max_query_words() THEN
            PERFORM picsearch._refuse(
                format('A query may have at most %s words. Shorten it.', picsearch._max_query_words()));
        END IF;
        tokens := tokens || token;
    END LOOP;
    IF NOT has_content THEN  -- stop words must match when there is nothing else
        FOR place IN 1..cardinality(tokens) LOOP
            tokens[place].kind := replace((tokens[place]).kind, 'stop', 'word');
        END LOOP;
    END IF;
    RETURN tokens;
END $$;

-- Whether a token is a word with no syntax to it.
CREATE OR REPLACE FUNCTION picsearch._is_plain(token picsearch.token) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT token.kind IN ('word', 'stop') AND NOT (token.minus OR token.quoted OR token.starred)
        AND token.weight IS NULL
$$;
