-- The stored words and tags that a typed word stands for: inflections, compounds, synonyms and completions.

-- The pattern for some words in a row. Words hold no quote, backslash or %, so each can be quoted as it is.
CREATE OR REPLACE FUNCTION picsearch._phrase(words text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT '''' || replace(CASE WHEN words LIKE '% %' THEN words ELSE picsearch._lexeme(words) END, ' ', ''':%<->''')
        || ''':%'
$$;

-- The pattern for one lexeme, or with `*`, for all that start so.
CREATE OR REPLACE FUNCTION picsearch._operand(lexeme text, star text DEFAULT '') RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT '''' || lexeme || ''':' || star || '%'
$$;

CREATE OR REPLACE FUNCTION picsearch._tsquery(pattern text) RETURNS tsquery
LANGUAGE sql STABLE AS $$
    SELECT replace(pattern, '%', '')::tsquery
$$;

-- What to look up: each word, each two or three in a row, a plain query as a whole, and the synonyms of all these.
CREATE OR REPLACE FUNCTION picsearch._spans(tokens picsearch.token[], language text) RETURNS picsearch.span[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    longest CONSTANT integer := 3;
    spans picsearch.span[] := '{}';
    token picsearch.token;
    plain text[] := '{}';  -- the words of the plain tokens up to this one
BEGIN
    FOR place IN 1..cardinality(tokens) LOOP
        token := tokens[place];
        plain := CASE WHEN picsearch._is_plain(token) THEN plain || token.words ELSE '{}' END;
        CONTINUE WHEN token.kind <> 'word';
        spans := spans || (place, place, token.words, picsearch._share('exact'), true, token.quoted)::picsearch.span;
        IF picsearch._without_umlauts(token.typed) IS NOT NULL THEN
            spans := spans || (place, place, picsearch._words(picsearch._without_umlauts(token.typed)),
                               picsearch._share('joined'), true, token.quoted)::picsearch.span;
        END IF;
        FOR size IN 2..least(longest, cardinality(plain)) LOOP
            CONTINUE WHEN (tokens[place - size + 1]).kind <> 'word';
            spans := spans || (place - size + 1, place, array_to_string(plain[cardinality(plain) - size + 1:], ' '),
                               picsearch._share('exact'), false, false)::picsearch.span;
        END LOOP;
    END LOOP;
    IF cardinality(plain) = cardinality(tokens) AND cardinality(plain) > 1
        AND (spans[cardinality(spans)]).words <> array_to_string(plain, ' ') THEN
        spans := spans || (0, 0, array_to_string(plain, ' '), picsearch._share('exact'), false, false)::picsearch.span;
    END IF;
    IF EXISTS (SELECT FROM picsearch.synonyms) THEN
        spans := spans || ARRAY(
            SELECT (s.first, s.last, same.synonym, picsearch._share('synonym'), true, false)::picsearch.span
            FROM unnest(spans) s, LATERAL (
                SELECT synonym FROM picsearch.synonyms
                WHERE stems && (SELECT picsearch._phrase_stems(s.words, language)) OFFSET 0) same
            WHERE NOT s.is_exact);
    END IF;
    RETURN spans;
END $$;

-- The terms that are a form of some words, with their lexemes and shares.
CREATE OR REPLACE FUNCTION picsearch._inflections(wanted text, language text)
RETURNS TABLE (lexeme text, words text, share integer) LANGUAGE sql STABLE AS $$
    SELECT CASE field WHEN 1 THEN picsearch._tag_lexeme(id) ELSE folded END, words,
           CASE WHEN words = wanted AND field = picsearch._word_field() THEN picsearch._share('exact')
                WHEN words = wanted THEN picsearch._share('folded')
                WHEN replace(words, ' ', '') = replace(wanted, ' ', '') THEN picsearch._share('joined')
                ELSE picsearch._share('inflected') END
    FROM picsearch.terms WHERE stems && (SELECT picsearch._phrase_stems(wanted, language)) OFFSET 0
$$;

-- The ways in which a span matches. A phrase scores by its longest word, and a word split in two does not score.
CREATE OR REPLACE FUNCTION picsearch._alternatives(span picsearch.span, language text)
RETURNS TABLE (pattern text, lexeme text, share integer) LANGUAGE sql STABLE AS $$
    SELECT picsearch._phrase(span.words),
           CASE WHEN span.words LIKE '% %' THEN picsearch._longest(span.words) ELSE picsearch._lexeme(span.words) END,
           CASE WHEN span.words LIKE '% %' THEN picsearch._share('inflected') ELSE picsearch._share('exact') END
    WHERE span.is_phrase
    UNION ALL
    SELECT picsearch._operand(lexeme), lexeme, share FROM picsearch._inflections(span.words, language)
    WHERE lexeme <> span.words AND (words = span.words OR NOT span.is_exact)
    UNION ALL
    SELECT picsearch._phrase(overlay(span.words PLACING ' ' FROM cut + 1 FOR 0)), NULL, NULL
    FROM generate_series(picsearch._letters('half'), length(span.words) - picsearch._letters('half')) cut
    WHERE span.is_phrase AND NOT span.is_exact AND span.words NOT LIKE '% %'
        AND length(span.words) <= picsearch._letters('longest') AND (
            SELECT picsearch._is_compound(left(span.words, cut), substr(span.words, cut + 1), language)
            FROM picsearch.terms WHERE field = picsearch._word_field() AND folded = left(span.words, cut) LIMIT 1)
$$;

-- The word of a phrase that is likely its rarest.
CREATE OR REPLACE FUNCTION picsearch._longest(words text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT picsearch._lexeme(word) FROM string_to_table(words, ' ') word
            ORDER BY picsearch._is_stop_word(word, 'english'), length(word) DESC, word LIMIT 1);
END $$;

-- Whether a stored word and another can be the halves of a compound.
CREATE OR REPLACE FUNCTION picsearch._is_compound(head text, tail text, language text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM picsearch.terms WHERE field = picsearch._word_field() AND folded = tail)
        AND NOT (picsearch._is_stop_word(head, language) OR picsearch._is_stop_word(tail, language));
END $$;

-- The forms that score for the prefix at a place: tags first, and short words.
CREATE OR REPLACE FUNCTION picsearch._completed_forms(place integer, prefix text, wanted integer)
RETURNS picsearch.form[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (place, folded, picsearch._share('completed'))::picsearch.form FROM picsearch.terms
        WHERE field IN (picsearch._tag_field(), picsearch._word_field()) AND folded > prefix
            AND folded < picsearch._last_with(prefix) AND folded NOT LIKE '% %'
        GROUP BY folded ORDER BY min(field), length(folded), folded LIMIT wanted);
END $$;

-- The forms for the titles that start with some words. Each letter that is still to come lowers the share.
CREATE OR REPLACE FUNCTION picsearch._completed_titles(prefix text) RETURNS picsearch.form[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (0, lexeme, share)::picsearch.form FROM (
            SELECT lexeme, picsearch._share('exact') - picsearch._share('a letter') * (length(lexeme) - length(prefix))
            FROM picsearch.postings WHERE lexeme BETWEEN prefix AND picsearch._last_with(prefix)
            ORDER BY lexeme LIMIT picsearch._common()) titles (lexeme, share)
        WHERE share > 0 GROUP BY lexeme, share ORDER BY share DESC, lexeme LIMIT picsearch._scored_completions());
END $$;

-- The tags that are a folded word or phrase, or hold it, inflected too. Whole tags come first.
CREATE OR REPLACE FUNCTION picsearch._tags_with(word text) RETURNS TABLE (term integer, folded text)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    wanted CONSTANT text := nullif(picsearch._words(word), '');
    forms CONSTANT text[] := ARRAY(
        SELECT words FROM picsearch._inflections(wanted, picsearch._language()) UNION SELECT wanted);
    pattern CONSTANT tsquery := picsearch._tsquery(replace(
        (SELECT string_agg(picsearch._phrase(form), '|') FROM unnest(forms) form), '<->', '&'));
BEGIN
    RETURN QUERY
    SELECT id, folded COLLATE "default" FROM picsearch.terms
    WHERE field = picsearch._tag_field() AND array_to_tsvector(string_to_array(words, ' ')) @@ pattern
        AND EXISTS (SELECT FROM unnest(forms) form WHERE strpos(' ' || words || ' ', ' ' || form || ' ') > 0)
    ORDER BY words <> wanted, words <> ALL (forms), length(words), terms.folded, id;
END $$;
