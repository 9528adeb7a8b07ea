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

-- One form for the spellings of an English word, as in "harbor" and "harbour". They are no edit apart.
CREATE OR REPLACE FUNCTION picsearch._sound(word text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(replace(replace(replace(word, 'ph', 'f'), 'our', 'or'), 'tre', 'ter'), 'grey', 'gray')
$$;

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
    sound CONSTANT text := picsearch._sound(word);
    strange integer;  -- the letters that one of the two lacks: a quick lower bound
BEGIN
    FOR near IN
        SELECT DISTINCT folded FROM generate_series(size - 1, size + 1) letters, LATERAL (
            SELECT folded FROM picsearch.terms WHERE field = picsearch._word_field() AND length(folded) = letters
                AND folded BETWEEN beginning AND picsearch._last_with(beginning) AND folded LIKE ANY (shapes)
            UNION ALL
            SELECT folded FROM picsearch.terms WHERE field = picsearch._word_field() AND length(folded) = letters
                AND reverse(folded) BETWEEN ending AND picsearch._last_with(ending)
            OFFSET 0) ranges
        WHERE folded <> word
    LOOP
        strange := greatest(length(translate(near, word, '')), length(translate(word, near, '')));
        edits := CASE WHEN strange > 2 THEN NULL
                      WHEN picsearch._sound(near) = sound THEN 0
                      WHEN strange > most THEN NULL
                      WHEN picsearch._within_edits(word, near, 1) THEN 1
                      WHEN most = 2 AND picsearch._within_edits(word, near, 2) THEN 2 END;
        CONTINUE WHEN edits IS NULL;
        is_plain := edits = 0 OR edits = 1 AND (strange = 0 OR most = 2);
        RETURN NEXT;
    END LOOP;
END $$;

-- How many of a sample of the pictures that match a context and pass have each of some words, and whether in a tag.
CREATE OR REPLACE FUNCTION picsearch._uses(
    words text[], context text, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (near text, pictures bigint, is_tag boolean) LANGUAGE plpgsql STABLE AS $$
DECLARE
    match CONSTANT tsquery := picsearch._tsquery(picsearch._conjunction(ARRAY[
        context, (SELECT string_agg(picsearch._operand(word), '|') FROM unnest(words) word)]));
BEGIN
    RETURN QUERY
    SELECT word, count(*), picsearch._is_in_tag(max((impacts -> word)::integer)) FROM unnest(words) word, (
        SELECT impacts FROM picsearch._containing(match, predicate, passing_ids) LIMIT picsearch._word_sample()) sample
    WHERE impacts ? word GROUP BY word;
END $$;

-- The nearest, most used word in place of one that so many pictures have, or null. Best is one that makes a title of
-- the words `around` it, and next one that goes with the context. Failing those, a rare word gives way only if the slip
-- is plain and the other is used twice as much. An unknown word needs less, but the other must be no slip itself: so
-- "unicorn" is not one title's "unicor". The name of a common thing gives way only to its other spelling.
CREATE OR REPLACE FUNCTION picsearch._correction(
    word text, uses integer, around text, context text, predicate picsearch.predicate, passing_ids integer[])
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    nears text[];
    edits integer[];
    plain text[];
    best text;
BEGIN
    SELECT array_agg(n.near), array_agg(n.edits), array_agg(n.near) FILTER (WHERE n.is_plain),
           min(n.near COLLATE "C") FILTER (WHERE n.edits <= 1 AND (
               SELECT has FROM picsearch._titled(title, title, predicate, passing_ids)))
    INTO nears, edits, plain, best FROM picsearch._words_near(word) n,
        LATERAL (SELECT picsearch._title_lexeme(btrim(replace(around, ' ' || word || ' ', ' ' || n.near || ' ')))
        ) _ (title);
    IF best IS NULL AND nears IS NOT NULL AND picsearch._is_thing(word) THEN
        SELECT array_agg(near), array_agg(edit) INTO nears, edits
        FROM unnest(nears, edits) _ (near, edit) WHERE edit = 0;
    END IF;
    IF best IS NULL AND nears IS NOT NULL AND context IS NOT NULL THEN
        SELECT near INTO best FROM picsearch._uses(nears, context, predicate, passing_ids)
        ORDER BY edits[array_position(nears, near)], pictures DESC, near COLLATE "C" LIMIT 1;
    END IF;
    IF best IS NULL AND nears IS NOT NULL AND uses <= picsearch._rare() THEN
        SELECT near INTO best FROM picsearch._uses(nears, NULL, predicate, passing_ids)
        WHERE CASE WHEN near = ANY (plain) THEN pictures >= 2 * uses ELSE uses = 0 AND (pictures > 1 OR is_tag) END
        ORDER BY edits[array_position(nears, near)], pictures DESC, near COLLATE "C" LIMIT 1;
    END IF;
    RETURN best;
END $$;

-- The text of a query that tells its use, with its slips corrected, or null. The suspects are its unknown words.
-- If it has none, one other word may be a slip: if it is rare, or if the query finds nothing. A word that is in a tag
-- is corrected only to make the query a title.
CREATE OR REPLACE FUNCTION picsearch._corrected(
    q picsearch.query, finds boolean, predicate picsearch.predicate, passing_ids integer[])
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    around text;
    suspect record;
    context text;
    has_unknown boolean := false;
    corrections jsonb := '{}';
BEGIN
    IF NOT finds AND cardinality(q.tokens) > 1 AND q.excluded IS NULL AND EXISTS (
        SELECT FROM picsearch._titled(picsearch._title_lexeme(''), picsearch._last_with('='), NULL, NULL)
    ) THEN
        around := ' ' || picsearch._words(q.typed) || ' ';
    END IF;
    FOR suspect IN
        SELECT t.clause, word, CASE WHEN t.is_tag THEN NULL WHEN word = t.words OR t.pictures > 0 THEN t.pictures ELSE
            (picsearch._use_of(picsearch._phrase(word), predicate, passing_ids)).pictures END AS uses
        FROM unnest(q.tokens) t, unnest(string_to_array(t.words, ' ')) word
        WHERE (NOT t.is_tag OR t.is_tag AND around IS NOT NULL) AND NOT t.starred AND word !~ '[0-9]'
            AND length(word) BETWEEN picsearch._letters('short') AND picsearch._letters('longest')
        ORDER BY uses, length(word) DESC, word LIMIT picsearch._most_suspects()
    LOOP
        has_unknown := has_unknown OR (suspect.uses = 0) IS TRUE;
        EXIT WHEN suspect.uses IS DISTINCT FROM 0 AND (has_unknown OR corrections <> '{}');
        CONTINUE WHEN suspect.uses > 0 AND finds
            AND (suspect.uses > picsearch._rare() OR length(suspect.word) < picsearch._letters('middling'));
        context := CASE WHEN suspect.uses = 0 OR suspect.uses > 0 AND NOT finds
                        THEN picsearch._context(q, suspect.clause) END;
        corrections := corrections || jsonb_strip_nulls(jsonb_build_object(suspect.word,
            picsearch._correction(suspect.word, suspect.uses, around, context, predicate, passing_ids)));
    END LOOP;
    IF corrections = '{}' THEN
        RETURN NULL;
    END IF;
    RETURN nullif((
        SELECT string_agg(coalesce(corrections ->> picsearch._words(piece[1]), piece[1], piece[2]), '')
        FROM regexp_matches(normalize(q.typed) COLLATE "und-x-icu", '([^[:space:][:punct:]$+<=>^`|~]+)|(.)', 'g') piece
    ), normalize(q.typed));
END $$;

-- The pattern for the clauses of a query that some picture has, but one.
CREATE OR REPLACE FUNCTION picsearch._context(q picsearch.query, but integer) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN picsearch._conjunction(ARRAY(
        SELECT q.clauses[clause] FROM unnest(q.tokens) WHERE clause <> but GROUP BY clause HAVING max(pictures) > 0));
END $$;

CREATE OR REPLACE FUNCTION picsearch._did_you_mean(query text, filter jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    q CONSTANT picsearch.query := picsearch._parse(query);
BEGIN
    RETURN picsearch._corrected(picsearch._with_use(q, NULL, predicate, passing_ids),
        EXISTS (SELECT FROM picsearch._containing(q.match, predicate, passing_ids)), predicate, passing_ids);
END $$;
