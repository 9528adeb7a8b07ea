-- How much the pictures that pass use the words of a query. Widening goes by this.

-- Whether a picture has a word of this impact in a tag.
CREATE OR REPLACE FUNCTION picsearch._is_in_tag(impact integer) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT impact >= picsearch._impact('inside a tag') - picsearch._most_tag_penalty()
$$;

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

-- A query whose tokens tell whether a tag has them, and if not, whether they are unknown, rare or more. A word with
-- tags under it in the thesaurus counts as a tag. Mostly the query's best hit tells, or else the first postings.
-- A very long query is left as it is, and so is not widened.
CREATE OR REPLACE FUNCTION picsearch._with_use(
    q picsearch.query, best picsearch.ranked, predicate picsearch.predicate, passing_ids integer[])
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
        IF best.reason = 'tag' AND q.total = cardinality(q.clauses) THEN
            tokens[n].pictures := 1;
            tokens[n].is_tag := true;
            CONTINUE;
        ELSIF predicate IS NULL AND token.words NOT LIKE '% %' THEN
            SELECT count(*), picsearch._is_in_tag(-min(rank))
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

-- Whether a picture that passes has a title in this range of lexemes.
CREATE OR REPLACE FUNCTION picsearch._titled(low text, high text, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (has boolean) LANGUAGE sql STABLE AS $$
    SELECT true FROM picsearch.postings p, picsearch._passing(p.picture, predicate, passing_ids)
    WHERE p.lexeme BETWEEN low AND high LIMIT 1
$$;
