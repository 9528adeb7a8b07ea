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
        OR left(word, 2) = reverse(left(other, 2))
            AND picsearch._within_edits(substr(word, 3), substr(other, 3), edits - 1));
END $$;

-- The stored words near a folded one. One edit leaves its first third whole, or else all that comes after the next
-- letter. So two index ranges hold them.
-- A slip is plain if it only moves or doubles a letter, or is the one slip in a long word. Only a long word may have
-- two, and a short one keeps its first letter.
CREATE OR REPLACE FUNCTION picsearch._words_near(word text)
RETURNS TABLE (near text, edits integer, is_plain boolean) LANGUAGE plpgsql STABLE AS $$
DECLARE
    size CONSTANT integer := length(word);
    beginning CONSTANT text := left(word, size / 3);
    ending CONSTANT text := CASE WHEN size > picsearch._letters('short') THEN reverse(substr(word, size / 3 + 2)) END;
    -- Likewise for the rest of a word that has the beginning.
    shapes CONSTANT text[] := ARRAY[
        beginning || '%' || right(word, (size - 1) / 2), left(word, size / 2) || '%' || right(word, 1),
        left(word, -2) || '%'];
    most CONSTANT integer := CASE WHEN size >= picsearch._letters('long') THEN 2 ELSE 1 END;
    strange integer;  -- the letters that one of the two lacks: a quick lower bound
BEGIN
    FOR near IN
        SELECT DISTINCT folded FROM generate_series(size - 1, size + 1) letters, LATERAL (
            SELECT folded FROM picsearch.terms WHERE field = 2 AND length(folded) = letters
                AND folded BETWEEN beginning AND picsearch._last_with(beginning) AND folded LIKE ANY (shapes)
            UNION ALL
            SELECT folded FROM picsearch.terms WHERE field = 2 AND length(folded) = letters
                AND reverse(folded) BETWEEN ending AND picsearch._last_with(ending)
            OFFSET 0) ranges
        WHERE folded <> word
    LOOP
        strange := greatest(length(translate(near, word, '')), length(translate(word, near, '')));
        edits := CASE WHEN replace(near, 'ph', 'f') = replace(word, 'ph', 'f') THEN 1
                      WHEN strange > most THEN NULL
                      WHEN picsearch._within_edits(word, near, 1) THEN 1
                      WHEN most = 2 AND picsearch._within_edits(word, near, 2) THEN 2 END;
        CONTINUE WHEN edits IS NULL;
        is_plain := edits = 1 AND (strange = 0 OR most = 2);
        RETURN NEXT;
    END LOOP;
END $$;

-- The nearest, most used word in place of one that so many pictures have, or null. It is taken if it goes with the
-- context. Failing that, a rare word gives way only if the slip is plain and the other is used twice as much. An
-- unknown word needs less, but the other must be no slip itself: so "giraffe" is not one title's "graffe".
CREATE OR REPLACE FUNCTION picsearch._correction(
    word text, uses integer, context text, predicate picsearch.predicate, passing_ids integer[])
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    slip record;
    use record;
    merit integer[];
    best_merit integer[] := '{}';
    best text;
BEGIN
    FOR slip IN SELECT * FROM picsearch._words_near(word) ORDER BY edits, NOT is_plain, near COLLATE "C"
        LIMIT picsearch._scored_completions()
    LOOP
        merit := NULL;
        IF context IS NOT NULL THEN
            use := picsearch._use_of(context || '&' || picsearch._operand(slip.near), predicate, passing_ids);
            merit := CASE WHEN use.pictures > 0 THEN ARRAY[1, -slip.edits, use.pictures] END;
        END IF;
        IF merit IS NULL AND best_merit < '{1}' AND (uses = 0 OR uses <= picsearch._rare() AND slip.is_plain) THEN
            use := picsearch._use_of(picsearch._operand(slip.near), predicate, passing_ids);
            merit := CASE WHEN use.pictures >= greatest(2 * uses, 1)
                              AND (slip.is_plain OR use.pictures + use.tagged > 1)
                          THEN ARRAY[0, -slip.edits, use.pictures] END;
        END IF;
        IF merit > best_merit THEN
            best_merit := merit;
            best := slip.near;
        END IF;
    END LOOP;
    RETURN best;
END $$;

-- The text of a query that tells its use, with its slips corrected, or null. The suspects are its unknown words.
-- If it has none, one word that no tag has may be a slip: if it is rare, or if the query finds nothing.
CREATE OR REPLACE FUNCTION picsearch._corrected(
    q picsearch.query, finds boolean, predicate picsearch.predicate, passing_ids integer[])
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    suspect record;
    context text;
    has_unknown boolean := false;
    corrections jsonb := '{}';
BEGIN
    FOR suspect IN
        SELECT t.clause, word, CASE WHEN word = t.words OR t.pictures > 0 THEN t.pictures ELSE
            (picsearch._use_of(picsearch._phrase(word), predicate, passing_ids)).pictures END AS uses
        FROM unnest(q.tokens) t, unnest(string_to_array(t.words, ' ')) word
        WHERE t.pictures IS NOT NULL AND NOT (t.starred OR t.is_tag) AND word !~ '[0-9]'
            AND length(word) BETWEEN picsearch._letters('short') AND picsearch._letters('longest')
        ORDER BY uses, word LIMIT picsearch._most_suspects()
    LOOP
        has_unknown := has_unknown OR suspect.uses = 0;
        EXIT WHEN suspect.uses > 0 AND (has_unknown OR corrections <> '{}');
        context := NULL;
        IF suspect.uses = 0 OR NOT finds THEN
            context := picsearch._conjunction(ARRAY(
                SELECT q.clauses[clause] FROM unnest(q.tokens) WHERE clause NOT IN (0, suspect.clause)
                GROUP BY clause HAVING max(pictures) > 0));
        END IF;
        CONTINUE WHEN context IS NULL AND suspect.uses > 0
            AND (suspect.uses > picsearch._rare() OR length(suspect.word) < picsearch._letters('middling'));
        corrections := corrections || jsonb_strip_nulls(jsonb_build_object(
            suspect.word, picsearch._correction(suspect.word, suspect.uses, context, predicate, passing_ids)));
    END LOOP;
    IF corrections = '{}' THEN
        RETURN NULL;
    END IF;
    RETURN nullif((
        SELECT string_agg(coalesce(corrections ->> picsearch._words(piece[1]), piece[1], piece[2]), '')
        FROM regexp_matches(normalize(q.typed) COLLATE "und-x-icu", '([^[:space:][:punct:]$+<=>^`|~]+)|(.)', 'g') piece
    ), normalize(q.typed));
END $$;

CREATE OR REPLACE FUNCTION picsearch._did_you_mean(query text, filter jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    q CONSTANT picsearch.query := picsearch._parse(query);
BEGIN
    RETURN picsearch._corrected(picsearch._with_use(q, predicate, passing_ids),
        EXISTS (SELECT FROM picsearch._containing(q.match, predicate, passing_ids)), predicate, passing_ids);
END $$;
