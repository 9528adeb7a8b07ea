-- What a search box needs beside search.

CREATE OR REPLACE FUNCTION picsearch.suggest(prefix text, max_hits integer DEFAULT 10, filter jsonb DEFAULT NULL)
RETURNS TABLE (tag text, count integer) LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._suggest(prefix COLLATE "default", max_hits, filter)
$$;
COMMENT ON FUNCTION picsearch.suggest IS
    'The tags that a text begins, or begins a word of, most used first; then the text with its last word completed';

CREATE OR REPLACE FUNCTION picsearch.did_you_mean(query text, filter jsonb DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT picsearch._did_you_mean(query COLLATE "default", filter)
$$;
COMMENT ON FUNCTION picsearch.did_you_mean IS 'The query with its slips corrected, or null if it seems to have none';
