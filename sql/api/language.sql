-- A collection's language and synonyms.

CREATE OR REPLACE FUNCTION picsearch.configure(language text DEFAULT NULL) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
    IF language IS NOT NULL THEN
        PERFORM picsearch._set_language(lower(language COLLATE "C") COLLATE "default");
    END IF;
    RETURN jsonb_build_object('language', picsearch._language());
END $$;
COMMENT ON FUNCTION picsearch.configure IS
    'Sets the language whose inflections and stop words hold, and gives the settings';

CREATE OR REPLACE FUNCTION picsearch.add_synonyms(groups jsonb) RETURNS integer
LANGUAGE sql AS $$
    SELECT picsearch._add_synonyms(groups)
$$;
COMMENT ON FUNCTION picsearch.add_synonyms IS
    'Lets the words of each group find each other, as in [["shrimp", "prawn"]]. Gives the number of new pairs';

CREATE OR REPLACE FUNCTION picsearch.remove_synonyms(words text[]) RETURNS integer
LANGUAGE sql AS $$
    WITH given AS (SELECT picsearch._words(unnest(words COLLATE "default")) COLLATE "C"),
    removed AS (DELETE FROM picsearch.synonyms WHERE word IN (TABLE given) OR synonym IN (TABLE given) RETURNING true)
    SELECT count(*) / 2 FROM removed
$$;
COMMENT ON FUNCTION picsearch.remove_synonyms IS 'Takes back all the synonyms of some words. Gives the number of pairs';
