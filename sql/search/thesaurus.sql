-- The words under and over a word in the imported thesaurus.

-- The tags under a folded word in the thesaurus, in use or not, as sorted terms.
CREATE OR REPLACE FUNCTION picsearch._hyponyms(word text) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT term FROM picsearch.kinds WHERE noun = picsearch._noun(word) AND distance > 0 ORDER BY term + 0);
END $$;

-- The words right over a folded word in the thesaurus, with each of their terms, or with null.
CREATE OR REPLACE FUNCTION picsearch._hypernyms(word text) RETURNS TABLE (name text, term integer)
LANGUAGE sql STABLE AS $$
    SELECT name, term FROM picsearch.thesaurus
    LEFT JOIN LATERAL (SELECT term FROM picsearch.kinds WHERE noun = broader AND distance = 0 OFFSET 0) tags ON true
    WHERE narrower = picsearch._noun(word)
$$;
