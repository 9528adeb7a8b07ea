-- The tags under and over a word.

-- The tags under a folded word, whether in use or not. A pair of keywords stands once for each picture that has it,
-- so this and _hypernyms step through the index from one keyword to the next.
CREATE OR REPLACE FUNCTION picsearch._hyponyms(word text, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (term integer, distance integer) LANGUAGE sql STABLE AS $$
    WITH RECURSIVE below (keyword, distance) AS (
        SELECT '' COLLATE "C", 0
        UNION ALL
        SELECT next.* FROM below, LATERAL (
            SELECT narrower, distance FROM picsearch.ancestors
            WHERE broader = word AND narrower > keyword AND EXISTS (SELECT FROM picsearch._passing(picture, predicate, passing_ids))
            ORDER BY narrower LIMIT 1) next)
    SELECT unnest(picsearch._tag_terms(keyword)), distance FROM below WHERE distance > 0
    UNION ALL
    SELECT term, distance FROM picsearch.kinds WHERE noun = (SELECT picsearch._noun(word)) AND distance > 0
$$;

-- The words over a folded word, each with its terms. A word is `own` if a picture's hierarchy holds it.
CREATE OR REPLACE FUNCTION picsearch._hypernyms(word text, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (name text, terms integer[], distance integer, own boolean) LANGUAGE sql STABLE AS $$
    WITH RECURSIVE above (keyword, name, distance) AS (
        SELECT '' COLLATE "C", '', 0
        UNION ALL
        SELECT next.* FROM above, LATERAL (
            SELECT broader, name, distance FROM picsearch.ancestors
            WHERE narrower = word AND broader > keyword AND EXISTS (SELECT FROM picsearch._passing(picture, predicate, passing_ids))
            ORDER BY broader LIMIT 1) next)
    SELECT name, picsearch._tag_terms(keyword), distance, true FROM above WHERE distance > 0
    UNION ALL
    SELECT name, ARRAY(SELECT term FROM picsearch.kinds WHERE noun = broader AND distance = 0), 1, false
    FROM picsearch.thesaurus WHERE narrower = (SELECT picsearch._noun(word))
$$;

-- The terms under and over a folded word.
CREATE OR REPLACE FUNCTION picsearch._thesaurus_terms(word text, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (source text, id integer, score double precision) LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF EXISTS (SELECT FROM picsearch.thesaurus) OR EXISTS (SELECT FROM picsearch.ancestors) THEN
        RETURN QUERY
        SELECT 'hyponym', term, 1 / sqrt(distance) FROM picsearch._hyponyms(word, predicate, passing_ids)
        UNION ALL
        SELECT 'hypernym', unnest(terms), 0.5 / sqrt(distance) FROM picsearch._hypernyms(word, predicate, passing_ids);
    END IF;
END $$;
