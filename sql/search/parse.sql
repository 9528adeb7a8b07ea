-- From a query's text to the tsquery that finds its pictures, and the forms that score them.

-- The pattern for all of some clauses, and none of what is excluded. Null if there is no clause.
CREATE OR REPLACE FUNCTION picsearch._conjunction(clauses text[], excluded text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '(' || nullif(array_to_string(clauses, ')&('), '') || ')' || coalesce('&!(' || excluded || ')', '')
$$;

-- Reads the tokens after a place, up to a closing bracket, and gives each its clause. OR binds tighter than the space
-- between words, and what is excluded is excluded from the whole group.
CREATE OR REPLACE FUNCTION picsearch._group(
    INOUT tokens picsearch.token[], INOUT place integer, OUT clauses text[], OUT excluded text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    token picsearch.token;
    nested record;
    operand text;
    first integer;
    joined boolean := false;
    negated boolean := false;
    was_negated boolean := false;  -- so "without nuts or cream" excludes both
BEGIN
    LOOP
        place := place + 1;
        token := tokens[place];
        EXIT WHEN coalesce(token.kind, ')') = ')';
        joined := joined OR token.kind = 'or';
        negated := negated OR token.kind = 'not' OR token.kind = 'or' AND was_negated;
        CONTINUE WHEN token.kind NOT IN ('word', '(');

        first := place;
        operand := token.pattern;
        IF token.kind = '(' THEN
            nested := picsearch._group(tokens, place);
            tokens := nested.tokens;
            place := least(nested.place, cardinality(tokens));
            operand := picsearch._conjunction(nested.clauses, nested.excluded);
            IF operand IS NULL AND NOT (negated OR token.minus) THEN
                operand := nested.excluded;
                token.minus := true;
            END IF;
        END IF;
        operand := replace(operand, '%', coalesce(token.weight, '%'));
        IF operand IS NULL THEN
            NULL;
        ELSIF negated OR token.minus THEN
            excluded := concat_ws('|', excluded, operand);
        ELSIF joined AND clauses IS NOT NULL THEN
            clauses[cardinality(clauses)] := clauses[cardinality(clauses)] || '|' || operand;
        ELSE
            clauses := clauses || operand;
        END IF;
        FOR n IN first..place LOOP
            CONTINUE WHEN (tokens[n]).kind <> 'word' OR (tokens[n]).clause = 0;
            tokens[n].clause := CASE WHEN negated OR token.minus THEN 0 ELSE cardinality(clauses) END;
        END LOOP;
        was_negated := negated;
        negated := false;
        joined := false;
    END LOOP;
END $$;

-- Gives a query's tokens their patterns, and the query its forms.
CREATE OR REPLACE FUNCTION picsearch._with_forms(q picsearch.query, language text) RETURNS picsearch.query
LANGUAGE plpgsql STABLE AS $$
DECLARE
    spans CONSTANT picsearch.span[] := picsearch._spans(q.tokens, language);
    tokens picsearch.token[] := q.tokens;
    found record;
    starred integer[] := '{}';
    star integer;
BEGIN
    FOR found IN SELECT s.first, s.last, a.pattern, a.lexeme, a.share * s.share / picsearch._share('exact') AS share
                 FROM unnest(spans) s, picsearch._alternatives(s, language) a
    LOOP
        FOR place IN found.first..found.last LOOP
            IF place > 0 THEN
                CONTINUE WHEN (tokens[place]).kind <> 'word';
                tokens[place].pattern := concat_ws('|', (tokens[place]).pattern, found.pattern);
            END IF;
            CONTINUE WHEN found.lexeme IS NULL;
            q.forms := q.forms || (place, found.lexeme, found.share)::picsearch.form;
        END LOOP;
    END LOOP;
    FOR place IN 1..cardinality(tokens) LOOP
        CONTINUE WHEN NOT (tokens[place]).starred;
        starred := starred || place;
    END LOOP;
    IF cardinality(starred) > picsearch._max_prefixes() THEN
        PERFORM picsearch._refuse(
            format('A query may have at most %s words that end in *. Shorten it.', picsearch._max_prefixes()));
    END IF;
    FOREACH star IN ARRAY starred LOOP
        tokens[star].pattern := left(picsearch._phrase((tokens[star]).words), -1) || '*%|' || (tokens[star]).pattern;
        q.forms := q.forms || picsearch._completed_forms(
            star, split_part((tokens[star]).words, ' ', -1), picsearch._scored_completions() / cardinality(starred));
    END LOOP;
    q.tokens := tokens;
    RETURN q;
END $$;

-- The forms for the tags and the title that a query is as a whole, so that these are found even if they read as syntax.
CREATE OR REPLACE FUNCTION picsearch._whole_forms(q picsearch.query) RETURNS picsearch.form[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tag CONSTANT text := picsearch.fold(q.typed);
    spelled CONSTANT text := normalize(btrim(q.typed));
    title text := picsearch._title_lexeme(nullif(picsearch._words(q.typed), ''));
    forms picsearch.form[] := ARRAY(
        SELECT (0, picsearch._tag_lexeme(id), CASE normalize(name) WHEN spelled THEN picsearch._share('exact')
                                                                   ELSE picsearch._share('folded') END)::picsearch.form
        FROM picsearch.terms WHERE field = picsearch._tag_field() AND folded = tag
            AND (words LIKE '% %' OR folded <> words OR name <> words AND normalize(name) = spelled));
    token picsearch.token;
BEGIN
    FOREACH token IN ARRAY q.tokens LOOP
        IF token.minus OR token.weight IS NOT NULL THEN
            RETURN forms;
        END IF;
    END LOOP;
    IF token.starred AND cardinality(q.tokens) > 1 THEN
        RETURN forms || picsearch._completed_titles(title);
    END IF;
    RETURN forms || CASE WHEN title IS NOT NULL THEN ARRAY[(0, title, picsearch._share('exact'))::picsearch.form] END;
END $$;

-- About how many pictures have a word: a tag's count in the live run if it is common, or else counted until it is.
CREATE OR REPLACE FUNCTION picsearch._frequency(word text) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(
        (SELECT pictures FROM picsearch.tag_lists
         WHERE run = (SELECT id FROM picsearch.run_log WHERE state = 'live') AND tag = word),
        (SELECT count(*) FROM (SELECT FROM picsearch.postings WHERE lexeme = word LIMIT picsearch._common()) counted));
END $$;

-- Leaves out the forms of excluded words. Among alternatives or many words, a rarer one weighs more, by its IDF.
CREATE OR REPLACE FUNCTION picsearch._weighed(q picsearch.query) RETURNS picsearch.query
LANGUAGE plpgsql STABLE AS $$
DECLARE
    steps CONSTANT integer := 8;  -- to a unit of IDF. Whole weights keep sums exact, and so equal scores equal
    tokens CONSTANT picsearch.token[] := q.tokens;
    words CONSTANT integer := (SELECT count(*) FROM unnest(tokens) WHERE clause > 0);
    idfs jsonb;
    weights integer[];
BEGIN
    IF words > least(cardinality(q.clauses), picsearch._most_scored_words()) THEN
        SELECT jsonb_object_agg(word, ceil(steps * ln(
            1 + (SELECT picsearch._estimate_pictures() + 1) / (1 + picsearch._frequency(word))))) INTO idfs
        FROM (SELECT DISTINCT picsearch._longest(t.words) FROM unnest(tokens) t WHERE clause > 0) _ (word);
    END IF;
    weights := ARRAY(
        SELECT CASE WHEN row_number() OVER (ORDER BY idf DESC, place) <= picsearch._most_scored_words()
                    THEN idf ELSE 0 END
        FROM generate_subscripts(tokens, 1) place, LATERAL (SELECT CASE WHEN (tokens[place]).clause > 0
            THEN coalesce((idfs -> picsearch._longest((tokens[place]).words))::integer, 1) ELSE 0 END) _ (idf)
        ORDER BY place);
    q.total := (SELECT greatest(sum(weight), 1) FROM unnest(weights) weight);
    q.forms := ARRAY(SELECT (place, lexeme, weight * coalesce(weights[place], 1))::picsearch.form
                     FROM unnest(q.forms) WHERE place = 0 OR weights[place] > 0);
    RETURN q;
END $$;

-- The tsquery for some clauses of a query, or for what it is as a whole.
CREATE OR REPLACE FUNCTION picsearch._match(q picsearch.query, clauses text[]) RETURNS tsquery
LANGUAGE plpgsql STABLE AS $$
DECLARE
    pattern text := picsearch._conjunction(clauses, q.excluded::text);
    form picsearch.form;
BEGIN
    FOREACH form IN ARRAY q.forms LOOP
        CONTINUE WHEN form.place > 0;
        pattern := concat_ws('|', pattern, picsearch._operand(form.lexeme));
    END LOOP;
    RETURN picsearch._tsquery(pattern);
END $$;

CREATE OR REPLACE FUNCTION picsearch._parse(query text) RETURNS picsearch.query
LANGUAGE plpgsql STABLE AS $$
DECLARE
    language CONSTANT text := picsearch._language();
    q picsearch.query;
    top record;
    token picsearch.token;
BEGIN
    q.typed := coalesce(query, '');
    q.tokens := picsearch._tokens(q.typed, language);
    q.forms := picsearch._whole_forms(q);
    q := picsearch._with_forms(q, language);
    top := picsearch._group(q.tokens, 0);
    q.tokens := top.tokens;
    q.clauses := coalesce(top.clauses, '{}');
    q.excluded := picsearch._tsquery(top.excluded);
    q.total := 0;
    FOREACH token IN ARRAY q.tokens LOOP
        q.total := q.total + (token.kind = 'word')::integer;
    END LOOP;
    IF q.total <> cardinality(q.clauses) OR q.total NOT BETWEEN 1 AND picsearch._most_scored_words() THEN
        q := picsearch._weighed(q);
    END IF;
    q.match := picsearch._match(q, q.clauses);
    RETURN q;
END $$;

-- A query's clauses, for expansion. A query that is one tag is one keyword.
CREATE OR REPLACE FUNCTION picsearch._keywords(q picsearch.query, predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.keyword[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    whole CONSTANT text := picsearch.fold(q.typed);
BEGIN
    IF cardinality(q.tokens) <> 1 AND (picsearch._in_use(picsearch._tag_terms(whole), predicate, passing_ids)
                                       OR cardinality(picsearch._hyponyms(whole)) > 0) THEN
        RETURN ARRAY[(ARRAY[whole], q.match)::picsearch.keyword];
    END IF;
    RETURN ARRAY(
        SELECT (CASE WHEN bool_or(starred OR weight <> 'A' OR q.clauses[clause] LIKE '%&%') THEN '{}'
                     ELSE array_agg(picsearch.fold(typed)) END,
                picsearch._tsquery(q.clauses[clause]))::picsearch.keyword
        FROM unnest(q.tokens) WHERE clause > 0 GROUP BY clause ORDER BY clause);
END $$;
