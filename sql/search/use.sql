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
    forms CONSTANT picsearch.form[] := q.forms;
    tokens picsearch.token[] := q.tokens;
    token picsearch.token;
    use record;
BEGIN
    IF cardinality(tokens) > picsearch._most_widened_tokens() THEN
        RETURN q;
    END IF;
    FOR n IN 1..cardinality(tokens) LOOP
        token := tokens[n];
        CONTINUE WHEN (token.clause > 0) IS NOT TRUE;
        IF predicate IS NULL AND token.words NOT LIKE '% %' THEN
            SELECT count(*), -min(rank) >= picsearch._impact('inside a tag') - picsearch._most_tag_penalty()
            INTO token.pictures, token.is_tag FROM unnest(forms) f, LATERAL (
                SELECT rank FROM picsearch.postings WHERE lexeme = f.lexeme
                ORDER BY rank LIMIT picsearch._rare() + 1) head
            WHERE f.place = n;
        END IF;
        IF (token.pictures > picsearch._rare()) IS NOT TRUE THEN
            use := picsearch._use_of(token.pattern, predicate, passing_ids);
            token.pictures := use.pictures;
            token.is_tag := use.tagged > 0
                OR use.pictures = 0 AND picsearch._in_use(picsearch._hyponyms(token.words), predicate, passing_ids);
        END IF;
        tokens[n] := token;
    END LOOP;
    q.tokens := tokens;
    RETURN q;
END $$;
