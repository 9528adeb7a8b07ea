-- The words under and over a word in the imported thesaurus.

-- The tags under a folded word in the thesaurus, in use or not, as sorted terms.
CREATE OR REPLACE FUNCTION picsearch._hyponyms(word text) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT term FROM picsearch.kinds WHERE noun = picsearch._noun(word) AND distance > 0 ORDER BY term);
END $$;

-- The words right over a folded word in the thesaurus, each with its terms.
CREATE OR REPLACE FUNCTION picsearch._hypernyms(word text) RETURNS TABLE (name text, terms integer[])
LANGUAGE sql STABLE AS $$
    SELECT name, ARRAY(SELECT term FROM picsearch.kinds WHERE noun = broader AND distance = 0)
    FROM picsearch.thesaurus WHERE narrower = picsearch._noun(word)
$$;
