-- Keyword expansion: the tags that a keyword leads to.

-- A keyword as it was typed, folded.
CREATE OR REPLACE FUNCTION picsearch._keyword(typed text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT picsearch._refuse('A keyword may have at most 2000 characters. Shorten it.') WHERE length(typed) > 2000;
    SELECT picsearch.fold(coalesce(typed, ''));
$$;

-- The folded tag that stands for a folded word: its best match among the tags of the pictures that pass, or null.
CREATE OR REPLACE FUNCTION picsearch._best_tag(word text, predicate picsearch.predicate, passing_ids integer[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF picsearch._in_use(picsearch._tag_terms(word), predicate, passing_ids) THEN
        RETURN word;
    END IF;
    RETURN (SELECT folded FROM picsearch._tags_with(word)
            WHERE picsearch._in_use(ARRAY[term], predicate, passing_ids) LIMIT 1);
END $$;

-- What a folded word and its best tag lead to, from every source: terms, in use or not.
CREATE OR REPLACE FUNCTION picsearch._expansions(word text, best text, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (source text, id integer, score double precision) LANGUAGE sql STABLE AS $$
    SELECT source, id, score / max(score) OVER (PARTITION BY source)
    FROM picsearch.expansions, unnest(ids, scores) _ (id, score)
    WHERE run = (SELECT picsearch._live()) AND tag = best AND source IN ('tags', 'look')
    UNION ALL
    SELECT * FROM picsearch._thesaurus_terms(word, predicate, passing_ids)
$$;

-- The terms that predict a folded tag in a run, sorted, with their weights. One row, of nulls if there are none.
CREATE OR REPLACE FUNCTION picsearch._predictors(live integer, keyword text)
RETURNS TABLE (terms integer[], weights double precision[], typical real) LANGUAGE sql STABLE AS $$
    SELECT array_agg(term), array_agg(weight), max(typical) FROM (
        SELECT unnest(ids) AS term, unnest(scores)::double precision AS weight, typical FROM picsearch.expansions
        WHERE (run, tag, source) = (live, keyword, 'tags') ORDER BY term) stored
$$;
