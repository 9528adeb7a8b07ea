-- "Did you mean". The indexes are probed with a word's edits, so the cost does not grow with the vocabulary.

-- The fewest insertions, deletions, changes and swaps of letters that turn one word into another.
CREATE OR REPLACE FUNCTION picsearch._edit_distance(word text, other text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    a CONSTANT text[] := string_to_array(word, NULL);
    b CONSTANT text[] := string_to_array(other, NULL);
    d integer[] := array_fill(0, ARRAY[length(word) + 1, length(other) + 1], ARRAY[0, 0]);
BEGIN
    FOR i IN 0..length(word) LOOP
        FOR j IN 0..length(other) LOOP
            d[i][j] := least(greatest(i, j), d[i - 1][j] + 1, d[i][j - 1] + 1,
                             d[i - 1][j - 1] + (a[i] <> b[j])::integer,
                             CASE WHEN a[i] = b[j - 1] AND a[i - 1] = b[j] THEN d[i - 2][j - 2] + 1 END);
        END LOOP;
    END LOOP;
    RETURN d[length(word)][length(other)];
END $$;

-- The texts that are one edit from a folded word.
CREATE OR REPLACE FUNCTION picsearch._edits(word text) RETURNS SETOF text
LANGUAGE sql IMMUTABLE AS $$
    SELECT unnest(ARRAY[left(word, n) || letter || substr(word, n + 1), left(word, n) || letter || substr(word, n + 2)])
    FROM generate_series(0, length(word)) n, unnest(array_append(string_to_array(CASE
        WHEN word COLLATE "C" < 'α' THEN 'abcdefghijklmnopqrstuvwxyz'
        WHEN word COLLATE "C" < 'а' THEN 'αβγδεζηθικλμνξοπρστυφχψω'
        WHEN word COLLATE "C" < 'ա' THEN 'абвгдежзийклмнопрстуфхцчшщъыьэюяіїє'
        ELSE word END, NULL), '')) letter
    UNION ALL
    SELECT left(word, n) || reverse(substr(word, n + 1, 2)) || substr(word, n + 3)
    FROM generate_series(0, length(word) - 2) n
$$;

-- The stored words that may be near a folded one: all that are one edit away, and those that sort beside it.
CREATE OR REPLACE FUNCTION picsearch._words_near(word text) RETURNS SETOF text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    edited CONSTANT text[] := ARRAY(
        SELECT DISTINCT unnest(ARRAY[edit, (ts_lexize('pg_catalog.english_stem', edit))[1]]) COLLATE "C"
        FROM picsearch._edits(word) edit);
BEGIN
    RETURN QUERY
    SELECT DISTINCT string_to_table(words, ' ')::text COLLATE "default" FROM (
        SELECT words FROM picsearch.terms WHERE stems && edited
        UNION ALL
        SELECT beside.words FROM generate_series(1, 3) in_field, LATERAL (
            (SELECT words FROM picsearch.terms WHERE field = in_field AND folded > word ORDER BY folded LIMIT 15)
            UNION ALL
            (SELECT words FROM picsearch.terms WHERE field = in_field AND folded < word ORDER BY folded DESC LIMIT 15)
        ) beside) found;
END $$;

-- How many pictures that pass have a folded word, counted up to `most`. Inflections do not count, or a correction
-- could be a form that only hidden pictures have.
CREATE OR REPLACE FUNCTION picsearch._use_of(word text, predicate picsearch.predicate, passing_ids integer[], most integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) FROM (
        SELECT FROM picsearch._lookup(word) found, unnest(found.terms) term, picsearch._postings(term, predicate, passing_ids)
        WHERE found.level NOT IN (0, 2, 4) LIMIT most) users);
END $$;

-- The nearest, most used word in place of one that matches nothing. Null if it matches, or if no word is near.
CREATE OR REPLACE FUNCTION picsearch._correction(word text, predicate picsearch.predicate, passing_ids integer[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    reach CONSTANT integer := CASE WHEN length(word) < 6 THEN 1 ELSE 2 END;
    tied text[];
    best text;
BEGIN
    -- Numbers, common words, and text in scripts without spaces are never taken for slips.
    IF length(word) NOT BETWEEN 3 AND 30 OR word !~ '[^0-9]' OR picsearch._words(word) <> word
        OR ts_lexize('pg_catalog.english_stem', word) = '{}'
        OR picsearch._in_use(ARRAY(SELECT unnest(terms) FROM picsearch._lookup(word)), predicate, passing_ids) THEN
        RETURN NULL;
    END IF;
    FOR tied IN
        SELECT array_agg(near) FROM picsearch._words_near(word) near, LATERAL (
            SELECT CASE WHEN greatest(abs(length(near) - length(word)), length(translate(near, word, '')),
                                      length(translate(word, near, ''))) <= reach  -- a quick lower bound
                        THEN picsearch._edit_distance(word, near) END OFFSET 0) _ (distance)
        WHERE distance <= reach GROUP BY distance ORDER BY distance
    LOOP
        SELECT near INTO best FROM unnest(tied) near,
            picsearch._use_of(near, predicate, passing_ids, CASE cardinality(tied) WHEN 1 THEN 1 ELSE 2000 END) pictures
        WHERE pictures > 0 ORDER BY pictures DESC, near COLLATE "C" LIMIT 1;
        EXIT WHEN FOUND;
    END LOOP;
    RETURN best;
END $$;
