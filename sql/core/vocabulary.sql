-- The words that the run has stored as the model reads them, and the common things that pictures show.

-- What the live run knows of the model. Null unless it has a text half, and is still the collection's.
CREATE OR REPLACE FUNCTION picsearch._reading() RETURNS picsearch.reading
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT jsonb_populate_record(NULL::picsearch.reading, words || jsonb_build_object('run', id))
            FROM picsearch.run_log, jsonb_extract_path(statistics, 'words') words
            WHERE state = 'live' AND words ? 'clear' AND words ->> 'space' = 'model:' || (
                SELECT value FROM picsearch.settings WHERE name = 'model'));
END $$;

CREATE OR REPLACE FUNCTION picsearch._level(score double precision, m picsearch.reading) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT (score - m.usual) / greatest(m.clear - m.usual, 2 ^ -22)
$$;

-- A level as a score from 0 to 1. The logistic curve is written with tanh, which cannot overflow.
CREATE OR REPLACE FUNCTION picsearch._level_score(level double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT picsearch._rounded((1 + tanh(picsearch._level_slope() * (level - 1) / 2)) / 2)
$$;

-- A stored word as a look to search by.
CREATE OR REPLACE FUNCTION picsearch._word_look(w picsearch.vocabulary, m picsearch.reading) RETURNS picsearch.look
LANGUAGE plpgsql STABLE AS $$
DECLARE
    c picsearch.codes;
    l picsearch.look;
BEGIN
    SELECT m.space, m.version, w.code, w.planes, w.scale, w.shift
    INTO c.space, c.version, c.code, c.planes, c.scale, c.shift;
    l := picsearch._as_look(c);
    l.high_bits := w.high_bits;
    l.low_bits := w.low_bits;
    RETURN l;
END $$;

-- About how many of the pictures that show a thing pass.
CREATE OR REPLACE FUNCTION picsearch._showing(
    w picsearch.vocabulary, predicate picsearch.predicate, passing_ids integer[])
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    ids integer[];
    step integer := 1;
BEGIN
    IF predicate IS NULL THEN
        RETURN w.shown;
    ELSIF passing_ids IS NULL THEN
        step := 1 + w.shown / picsearch._shown_sample();
    END IF;
    ids := w.pictures[:];
    RETURN (SELECT step * count(*) FROM generate_series(1, w.shown, step) n,
                picsearch._passing(ids[n], predicate, passing_ids));
END $$;

-- The things that pictures show, and that a folded prefix begins or begins a word of, the most shown first.
CREATE OR REPLACE FUNCTION picsearch._completing_things(
    prefix text, predicate picsearch.predicate, passing_ids integer[], wanted integer)
RETURNS TABLE (thing text, pictures bigint) LANGUAGE plpgsql STABLE AS $$
DECLARE
    m CONSTANT picsearch.reading := picsearch._reading();
BEGIN
    RETURN QUERY SELECT * FROM (
        SELECT (w).word::text COLLATE "default" AS word, showing FROM (
            SELECT w FROM picsearch.vocabulary w
            WHERE run = m.run AND shown > 0 AND strpos(' ' || word, ' ' || prefix) > 0 ORDER BY shown DESC, word) most,
            picsearch._showing(w, predicate, passing_ids) showing
        WHERE showing > 0 LIMIT wanted) found
    ORDER BY showing DESC, word COLLATE "C";
END $$;

-- The things that are most often shown with a folded word's, if a picture that passes shows each of the two.
CREATE OR REPLACE FUNCTION picsearch._similar_things(own text, predicate picsearch.predicate)
RETURNS TABLE (thing text, score double precision) LANGUAGE plpgsql STABLE AS $$
DECLARE
    m CONSTANT picsearch.reading := picsearch._reading();
    passing_ids CONSTANT integer[] := CASE WHEN m.run IS NOT NULL THEN picsearch._passing_ids(predicate) END;
BEGIN
    RETURN QUERY
    SELECT n.word::text COLLATE "default", picsearch._rounded(n.score)
    FROM picsearch.vocabulary w, unnest(w.neighbours, w.scores) WITH ORDINALITY n (word, score, place)
    WHERE (w.run, w.word) = (m.run, own) AND picsearch._showing(w, predicate, passing_ids) > 0 AND (
        SELECT picsearch._showing(other, predicate, passing_ids) > 0 FROM picsearch.vocabulary other
        WHERE (other.run, other.word) = (m.run, n.word))
    ORDER BY place;
END $$;

-- The things that a picture clearly shows, best first. It may have been added since the run.
CREATE OR REPLACE FUNCTION picsearch._things_in(id integer)
RETURNS TABLE (thing text, score double precision) LANGUAGE plpgsql STABLE AS $$
DECLARE
    m CONSTANT picsearch.reading := picsearch._reading();
    l CONSTANT picsearch.look := picsearch._as_look((
        SELECT c FROM picsearch.codes c WHERE (picture, space, version) = (id, m.space, m.version)));
BEGIN
    RETURN QUERY
    SELECT word::text COLLATE "default", picsearch._level_score(picsearch._level(similarity, m)) FROM (
        SELECT word, picsearch._look_similarity(l, code, planes, scale, shift) AS similarity FROM picsearch.vocabulary
        WHERE l.planes IS NOT NULL AND run = m.run AND is_thing OFFSET 0) things
    WHERE similarity >= m.clear ORDER BY similarity DESC, word;
END $$;
