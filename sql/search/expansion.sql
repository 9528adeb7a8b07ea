-- Keyword expansion: the tags that a keyword leads to.

-- A keyword as it was typed, folded.
CREATE OR REPLACE FUNCTION picsearch._keyword(typed text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT picsearch._refuse(
        format('A keyword may have at most %s characters. Shorten it.', picsearch._max_query_length()))
    WHERE length(typed) > picsearch._max_query_length();
    SELECT picsearch.fold(coalesce(typed, ''));
$$;

-- The folded tag that stands for a folded word: its best match among the tags of the pictures that pass, or null.
CREATE OR REPLACE FUNCTION picsearch._best_tag(word text, predicate picsearch.predicate, passing_ids integer[])
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF picsearch._in_use(picsearch._tag_terms(word), predicate, passing_ids) THEN
        RETURN word;
    END IF;
    RETURN (SELECT folded FROM picsearch._tags_with(word)
            WHERE picsearch._in_use(ARRAY[term], predicate, passing_ids) LIMIT 1);
END $$;

-- The terms that predict a folded tag in a run, sorted, with their weights. One row, of nulls if there are none.
CREATE OR REPLACE FUNCTION picsearch._predictors(live integer, keyword text)
RETURNS TABLE (terms integer[], weights double precision[]) LANGUAGE sql STABLE AS $$
    SELECT array_agg(term), array_agg(weight) FROM (
        SELECT unnest(ids) AS term, unnest(coalesce(weights, scores))::double precision AS weight
        FROM picsearch.expansions WHERE (run, tag, source) = (live, keyword, 'tags') ORDER BY term) stored
    WHERE weight > 0
$$;

-- What a folded word and its best tag lead to, from every source: folded words, in use or not. A hypernym has a name
-- too, since it finds its hyponyms even if it is no tag. The thesaurus is nobody's, so a filter hides its names.
CREATE OR REPLACE FUNCTION picsearch._related_words(
    word text, best text, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (source text, folded text, name text, score double precision) LANGUAGE sql STABLE AS $$
    SELECT source, coalesce((SELECT folded FROM picsearch.terms WHERE id = term), picsearch.fold(name)),
           CASE WHEN source = 'hypernym' THEN name END, score
    FROM (
        SELECT source, id, NULL, score / max(score) OVER (PARTITION BY source)
        FROM picsearch.expansions, unnest(ids, scores) _ (id, score)
        WHERE run = (SELECT picsearch._live()) AND tag = best AND source IN ('tags', 'look')
        UNION ALL
        SELECT CASE WHEN steps > 0 THEN 'hyponym' ELSE 'hypernym' END, term, name,
               CASE WHEN steps > 0 THEN 1 ELSE picsearch._hypernym_share() END / sqrt(abs(steps))
        FROM (
            SELECT term, NULL, distance FROM picsearch.kinds WHERE noun = picsearch._noun(word) AND distance > 0
            UNION ALL
            SELECT term, CASE WHEN predicate IS NULL THEN name END, -1 FROM picsearch._hypernyms(word)
            UNION ALL
            SELECT NULL, name, steps FROM picsearch._levels_around(word, predicate, passing_ids)
        ) levels (term, name, steps)) related (source, term, name, score)
$$;
