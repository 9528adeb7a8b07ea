-- "Did you mean". Only words of the pictures that pass are offered.

-- Whether at most so many insertions, deletions, changes and swaps of letters turn one word into another.
CREATE OR REPLACE FUNCTION picsearch._within_edits(word text, other text, edits integer) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    WHILE word <> '' AND left(word, 1) = left(other, 1) LOOP
        word := substr(word, 2);
        other := substr(other, 2);
    END LOOP;
    RETURN word = other OR edits > 0 AND (
        picsearch._within_edits(substr(word, 2), substr(other, 2), edits - 1)
        OR picsearch._within_edits(substr(word, 2), other, edits - 1)
        OR picsearch._within_edits(word, substr(other, 2), edits - 1)
        OR left(word, 2) = reverse(left(other, 2)) AND picsearch._within_edits(substr(word, 3), substr(other, 3), edits - 1));
END $$;

-- The stored words near a folded one. One edit leaves its beginning or its ending whole, so two index ranges hold them.
-- A slip is plain if the word is long or has the other's letters. Only a plain one may take two edits, and a short
-- word keeps its first letter.
CREATE OR REPLACE FUNCTION picsearch._words_near(word text)
RETURNS TABLE (near text, edits integer, is_plain boolean) LANGUAGE plpgsql STABLE AS $$
DECLARE
    size CONSTANT integer := length(word);
    beginning CONSTANT text := left(word, size / 2);
    ending CONSTANT text := reverse(right(word, (size - 1) / 2));
    is_long CONSTANT boolean := size >= picsearch._letters('long');
    is_short CONSTANT boolean := size <= picsearch._letters('short');
    sound CONSTANT text := replace(word, 'ph', 'f');
    strange integer;
BEGIN
    FOR near, strange IN
        SELECT DISTINCT folded, differing FROM generate_series(size - 1, size + 1) letters, LATERAL (
            SELECT folded FROM picsearch.terms WHERE field = 2 AND length(folded) = letters
                AND folded BETWEEN beginning AND picsearch._last_with(beginning)
            UNION ALL
            SELECT folded FROM picsearch.terms WHERE field = 2 AND length(folded) = letters
                AND reverse(folded) BETWEEN ending AND picsearch._last_with(ending)
            OFFSET 0) halves,
            greatest(length(translate(folded, word, '')), length(translate(word, folded, ''))) differing  -- a lower bound
        WHERE differing <= 2 AND folded <> word AND (NOT is_short OR left(folded, 1) = left(word, 1))
    LOOP
        is_plain := is_long OR strange = 0;
        edits := CASE WHEN replace(near, 'ph', 'f') = sound OR strange < 2 AND picsearch._within_edits(word, near, 1) THEN 1
                      WHEN is_plain AND size >= picsearch._letters('two edits')
                          AND picsearch._within_edits(word, near, 2) THEN 2 END;
        CONTINUE WHEN edits IS NULL;
        RETURN NEXT;
    END LOOP;
END $$;

-- How many pictures that pass match a pattern, up to a sample, and whether most of them do so by their tags.
CREATE OR REPLACE FUNCTION picsearch._use_of(
    pattern text, predicate picsearch.predicate, passing_ids integer[], OUT pictures integer, OUT is_tag boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    anywhere CONSTANT tsquery := picsearch._tsquery(pattern);
    in_tags CONSTANT tsquery := replace(pattern, '%', 'A');
BEGIN
    SELECT count(*), 2 * count(*) FILTER (WHERE lexemes @@ in_tags) > count(*) INTO pictures, is_tag FROM (
        SELECT lexemes FROM picsearch._containing(anywhere, predicate, passing_ids) LIMIT picsearch._word_sample()) sample;
END $$;

-- A query whose tokens tell their use. A word with tags under it in the thesaurus counts as a tag.
CREATE OR REPLACE FUNCTION picsearch._with_use(q picsearch.query, predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.query LANGUAGE plpgsql STABLE AS $$
DECLARE
    tokens picsearch.token[] := q.tokens;
    use record;
BEGIN
    FOR place IN 1..cardinality(tokens) LOOP
        CONTINUE WHEN ((tokens[place]).clause > 0) IS NOT TRUE;
        use := picsearch._use_of((tokens[place]).pattern, predicate, passing_ids);
        tokens[place].pictures := use.pictures;
        tokens[place].is_tag := use.is_tag OR use.pictures = 0
            AND picsearch._in_use(picsearch._hyponyms((tokens[place]).words), predicate, passing_ids);
    END LOOP;
    q.tokens := tokens;
    RETURN q;
END $$;

-- The nearest, most used word in place of one that so many pictures have, or null. It is taken if it goes with the
-- context. Failing that, it must be used more than the word; and unless the slip is plain, the word must be unknown
-- and the other no slip itself: so "giraffe" is not one title's "graffe".
CREATE OR REPLACE FUNCTION picsearch._correction(
    word text, uses integer, context text, predicate picsearch.predicate, passing_ids integer[])
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    best text;
BEGIN
    IF length(word) NOT BETWEEN picsearch._letters('short') AND picsearch._letters('longest') OR word ~ '[0-9]' THEN
        RETURN NULL;
    END IF;
    SELECT near INTO best FROM picsearch._words_near(word), LATERAL (
        SELECT CASE WHEN context IS NOT NULL THEN
            (picsearch._use_of(context || '&' || picsearch._operand(near), predicate, passing_ids)).pictures END OFFSET 0
    ) _ (together), LATERAL (
        SELECT picsearch._use_of(CASE WHEN (together > 0) IS NOT TRUE AND uses <= picsearch._rare()
                                      THEN picsearch._operand(near) END, predicate, passing_ids) AS use OFFSET 0) alone
    WHERE together > 0 OR CASE
        WHEN uses = 0 THEN (use).pictures > 1 OR (use).pictures = 1 AND (is_plain OR (use).is_tag)
        ELSE is_plain AND length(word) >= picsearch._letters('two edits') AND (use).pictures >= 2 * uses END
    ORDER BY (together > 0) IS NOT TRUE, edits, together DESC, (use).pictures DESC, near COLLATE "C" LIMIT 1;
    RETURN best;
END $$;

-- The text of a query that tells its use, with its slips corrected, or null. Unknown and rare words are suspects.
-- If it finds nothing although all its words are known, so is one word that is no tag.
CREATE OR REPLACE FUNCTION picsearch._corrected(
    q picsearch.query, finds boolean, predicate picsearch.predicate, passing_ids integer[])
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    suspect record;
    context text;
    all_known boolean := NOT finds;
    corrections jsonb := '{}';
BEGIN
    FOR suspect IN
        SELECT t.clause, t.is_tag, word, CASE WHEN word = t.words OR t.pictures > 0 THEN t.pictures ELSE
            (picsearch._use_of(picsearch._phrase(word), predicate, passing_ids)).pictures END AS uses
        FROM unnest(q.tokens) t, string_to_table(t.words, ' ') word
        WHERE t.clause > 0 AND NOT t.starred AND NOT (t.is_tag AND t.pictures = 0)
            AND length(word) >= picsearch._letters('short')
        ORDER BY uses, word LIMIT picsearch._most_suspects()
    LOOP
        all_known := all_known AND suspect.uses > 0;
        context := NULL;
        IF suspect.uses = 0 OR all_known AND NOT suspect.is_tag THEN
            context := picsearch._conjunction(ARRAY(
                SELECT q.clauses[clause] FROM unnest(q.tokens) WHERE clause NOT IN (0, suspect.clause)
                GROUP BY clause HAVING max(pictures) > 0));
        END IF;
        CONTINUE WHEN context IS NULL AND suspect.uses > picsearch._rare();
        corrections := corrections || jsonb_strip_nulls(jsonb_build_object(
            suspect.word, picsearch._correction(suspect.word, suspect.uses, context, predicate, passing_ids)));
        all_known := all_known AND corrections = '{}';
    END LOOP;
    IF corrections = '{}' THEN
        RETURN NULL;
    END IF;
    RETURN nullif((
        SELECT string_agg(coalesce(corrections ->> picsearch._words(piece[1]), piece[1], piece[2]), '')
        FROM regexp_matches(normalize(q.typed) COLLATE "und-x-icu", '([^[:space:][:punct:]$+<=>^`|~]+)|(.)', 'g') piece
    ), normalize(q.typed));
END $$;
