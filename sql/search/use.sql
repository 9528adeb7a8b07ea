-- How much the pictures that pass use the words of a query. Widening goes by this.

-- How many pictures that pass match a pattern, up to a sample, and how many of those do so by their tags.
CREATE OR REPLACE FUNCTION picsearch._use_of(
    pattern text, predicate picsearch.predicate, passing_ids integer[], OUT pictures integer, OUT tagged integer)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    anywhere CONSTANT tsquery := picsearch._tsquery(pattern);
    in_tags CONSTANT tsquery := picsearch._tsquery(replace(pattern, '%', 'A'));
BEGIN
    SELECT count(*), count(*) FILTER (WHERE lexemes @@ in_tags) INTO pictures, tagged
    FROM (SELECT lexemes FROM picsearch._containing(anywhere, predicate, passing_ids) LIMIT picsearch._word_sample()) _;
END $$;

-- A query whose tokens tell whether they are unknown, rare or more, and whether a tag has them. A word with tags under
-- it in the thesaurus counts as a tag. With no filter, the first postings tell of most words.
-- A very long query is left as it is, and so is not widened.
CREATE OR REPLACE FUNCTION picsearch._with_use(q picsearch.query, predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.query LANGUAGE plpgsql STABLE AS $$
DECLARE
    tokens picsearch.token[] := q.tokens;
    token picsearch.token;
    head record;
    use record;
BEGIN
    IF cardinality(tokens) > picsearch._most_widened_tokens() THEN
        RETURN q;
    END IF;
    FOR head IN
        SELECT f.place, max(first.pictures) AS pictures, -min(first.rank) AS impact FROM unnest(q.forms) f, LATERAL (
            SELECT count(*) AS pictures, min(rank) AS rank FROM (
                SELECT rank FROM picsearch.postings WHERE lexeme = f.lexeme ORDER BY rank LIMIT picsearch._rare() + 1) p
        ) first
        WHERE f.place > 0 GROUP BY f.place
    LOOP
        token := tokens[head.place];
        IF predicate IS NULL AND head.pictures > picsearch._rare() AND token.words NOT LIKE '% %' THEN
            token.pictures := head.pictures;
            token.is_tag := head.impact >= picsearch._impact('inside a tag') - picsearch._most_tag_penalty();
        ELSE
            use := picsearch._use_of(token.pattern, predicate, passing_ids);
            token.pictures := use.pictures;
            token.is_tag := use.tagged > 0
                OR use.pictures = 0 AND picsearch._in_use(picsearch._hyponyms(token.words), predicate, passing_ids);
        END IF;
        tokens[head.place] := token;
    END LOOP;
    q.tokens := tokens;
    RETURN q;
END $$;
