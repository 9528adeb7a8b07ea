-- Setting a collection's language and synonyms. Only the stems of the vocabulary depend on them, and no picture.

-- Mends the stored stems, after a change of language or of the server's stemmer.
CREATE OR REPLACE FUNCTION picsearch._restem() RETURNS void
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    language text;
BEGIN
    LOCK picsearch.synonyms IN EXCLUSIVE MODE;  -- so that two take turns
    language := picsearch._language();
    UPDATE picsearch.terms SET stems = picsearch._term_stems(field, words, language)
    WHERE stems <> picsearch._term_stems(field, words, language);
    UPDATE picsearch.synonyms SET stems = picsearch._phrase_stems(word, language)
    WHERE stems <> picsearch._phrase_stems(word, language);
END $$;

CREATE OR REPLACE FUNCTION picsearch._set_language(language text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM picsearch._check_choice('language', language, VARIADIC ARRAY(
        SELECT left(dictname, -length('_stem')) COLLATE "default" FROM pg_catalog.pg_ts_dict
        WHERE dictnamespace = 'pg_catalog'::regnamespace AND dictname LIKE '%\_stem' ORDER BY 1) || '{none}');
    PERFORM picsearch._remember('language', language);
    PERFORM picsearch._restem();
END $$;

CREATE OR REPLACE FUNCTION picsearch._add_synonyms(groups jsonb) RETURNS integer
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    language text;
    added integer;
BEGIN
    IF jsonb_typeof(groups) IS DISTINCT FROM 'array' OR groups @? 'strict $[*] ? (@.type() != "array")'
        OR groups @? 'strict $[*][*] ? (@.type() != "string")' THEN
        PERFORM picsearch._refuse('Synonyms come as a list of groups of words, such as [["shrimp", "prawn"]].');
    END IF;
    PERFORM picsearch._refuse(format('A group of synonyms has 2 to %s words, each of 1 to 250 letters. Mend %s.',
                                     picsearch._most_synonyms() + 1, left(alike::text, 60)))
    FROM jsonb_array_elements(groups) alike
    WHERE jsonb_array_length(alike) NOT BETWEEN 2 AND picsearch._most_synonyms() + 1 OR EXISTS (
        SELECT FROM jsonb_array_elements_text(alike) given, picsearch._words(given) words
        WHERE words = '' OR words <> picsearch._lexeme(words));

    LOCK picsearch.synonyms IN EXCLUSIVE MODE;
    language := picsearch._language();
    INSERT INTO picsearch.synonyms (word, synonym, stems)
    SELECT word, synonym, picsearch._phrase_stems(word, language) FROM jsonb_array_elements(groups) alike,
        jsonb_array_elements_text(alike) one, picsearch._words(one) word,
        jsonb_array_elements_text(alike) other, picsearch._words(other) synonym
    WHERE word <> synonym ON CONFLICT DO NOTHING;
    GET DIAGNOSTICS added = ROW_COUNT;
    PERFORM picsearch._refuse(format('A word may have %s synonyms, and %s would have %s. Remove some.',
                                     picsearch._most_synonyms(), to_json(word), count(*)))
    FROM picsearch.synonyms GROUP BY word HAVING count(*) > picsearch._most_synonyms();
    RETURN added / 2;
END $$;
