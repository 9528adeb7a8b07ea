-- A query as the model reads it.

-- A query without what it excludes. Null if it is meant literally: it has quotes, a field or a star, or only codes.
CREATE OR REPLACE FUNCTION picsearch._wording(q picsearch.query) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT CASE WHEN count(*) = cardinality(q.tokens) THEN q.typed ELSE string_agg(typed, ' ') END
            FROM unnest(q.tokens) WHERE kind IN ('word', 'stop', 'or') AND clause IS DISTINCT FROM 0
            HAVING bool_or(kind = 'word' AND typed COLLATE "C" !~ '[0-9_]|[.][a-zA-Z]{3}')
                AND bool_or(quoted OR starred OR weight <> '') IS NOT TRUE);
END $$;

-- The stored word for a text: itself, or else its singular or plural.
CREATE OR REPLACE FUNCTION picsearch._stored_word(typed text, m picsearch.reading) RETURNS picsearch.vocabulary
LANGUAGE plpgsql STABLE AS $$
DECLARE
    folded CONSTANT text := picsearch.fold(typed);
    noun CONSTANT text := picsearch._noun(folded);
BEGIN
    RETURN (SELECT w FROM picsearch.vocabulary w
            WHERE run = m.run AND word BETWEEN left(noun, -1) AND picsearch._last_with(left(noun, -1))
                AND (word = folded OR is_thing AND picsearch._noun(word) = noun)
            ORDER BY word <> folded, word LIMIT 1);
END $$;

-- The text that a client with the model should encode for a query. Null if it need not.
CREATE OR REPLACE FUNCTION picsearch._unencoded(query text) RETURNS text
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    m CONSTANT picsearch.reading := picsearch._reading();
    wording CONSTANT text := CASE WHEN m.run IS NOT NULL THEN picsearch._wording(picsearch._parse(query)) END;
BEGIN
    RETURN CASE WHEN wording IS NOT NULL AND (picsearch._stored_word(wording, m)).word IS NULL THEN wording END;
END $$;

-- A query with its look: the one that is `encoded`, or a stored word's. Without either, its look is null.
CREATE OR REPLACE FUNCTION picsearch._description(query text, encoded jsonb) RETURNS picsearch.description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    m CONSTANT picsearch.reading := picsearch._reading();
    d picsearch.description;
    wording text;
    w picsearch.vocabulary;
BEGIN
    d.reading := m;
    d.query := picsearch._parse(query);
    wording := picsearch._wording(d.query);
    w := picsearch._stored_word(wording, m);
    d.is_thing := w.is_thing IS TRUE;
    IF encoded IS NOT NULL AND (encoded ->> 'space' = m.space AND encoded ? 'planes') IS NOT TRUE THEN
        PERFORM picsearch._refuse('This is no text that the model has encoded. Pass what encode(text) gives.');
    ELSIF encoded IS NOT NULL AND wording IS NOT NULL THEN
        d.look := picsearch._given_look(encoded);
    ELSIF w.word IS NOT NULL THEN
        d.look := picsearch._word_look(w, m);
    END IF;
    d.unwanted := ARRAY(
        SELECT picsearch._word_look(stored, m)
        FROM unnest((d.query).tokens) t, picsearch._stored_word(t.typed, m) stored
        WHERE t.minus AND t.kind = 'word' AND (t.weight <> '') IS NOT TRUE AND stored.is_thing);
    RETURN d;
END $$;
