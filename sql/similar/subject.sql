-- The subjects of a list: the examples that other pictures are compared with, and the counter-examples.

-- The kinds of write to one picture since the run. One probe for each picture holds on any statistics.
CREATE OR REPLACE FUNCTION picsearch._writes(written integer) RETURNS TABLE (kind text)
LANGUAGE sql STABLE AS $$
    SELECT kind FROM picsearch.changes WHERE picture = written AND run IS NULL OFFSET 0
$$;

-- A subject with its stored lists. A picture's stored score by tags holds until it is retagged.
CREATE OR REPLACE FUNCTION picsearch._with_lists(s picsearch.subject) RETURNS picsearch.subject
LANGUAGE plpgsql STABLE AS $$
DECLARE
    by_look picsearch.look_lists;
BEGIN
    IF s.mode <> 'look' THEN
        SELECT neighbours, scores, scores[cardinality(scores)] INTO s.neighbours, s.tag_scores, s.last_score
        FROM picsearch._tag_list(s.run, s.picture);
    END IF;
    s.stored := s.mode = 'look' OR s.neighbours IS NOT NULL;
    IF s.mode <> 'tags' AND s.stored THEN
        SELECT * INTO by_look FROM picsearch._look_list(s);
        s.stored := FOUND;
        s.neighbours := s.neighbours || by_look.neighbours;
        s.tag_scores := s.tag_scores || by_look.tag_scores;
    END IF;
    IF s.mode <> 'look' AND EXISTS (SELECT FROM picsearch.changes WHERE run IS NULL) THEN
        s.tag_scores := ARRAY(
            SELECT CASE WHEN NOT EXISTS (SELECT FROM picsearch._writes(id) WHERE kind = 'tags')
                        THEN score END
            FROM unnest(s.neighbours, s.tag_scores) _ (id, score));
    END IF;
    RETURN s;
END $$;

-- What all the subjects of a call share: the way of comparing, and the live run. A `keyword` makes it a re-ranking.
CREATE OR REPLACE FUNCTION picsearch._comparison(by_what text, signature text, metric text, keyword text DEFAULT NULL)
RETURNS picsearch.subject LANGUAGE plpgsql STABLE AS $$
DECLARE
    s picsearch.subject;
BEGIN
    IF (by_what, signature, metric) IS DISTINCT FROM ('both', 'code', 'cosine') THEN
        PERFORM picsearch._check_choice('by', by_what, 'both', 'tags', 'look'),
            picsearch._check_choice('metric', metric, 'cosine', 'pearson', 'intersection', 'euclidean', 'manhattan'),
            picsearch._check_choice('signature', signature, VARIADIC
                ARRAY['code', 'hash16', 'descriptor'] || CASE WHEN keyword IS NOT NULL THEN ARRAY['semantic'] END);
    END IF;
    SELECT id, settings -> 'top', counts -> 'pictures', statistics -> 'nearest', statistics -> 'scenes',
           statistics -> 'smoothing'
    INTO s.run, s.top, s.pictures, s.nearest, s.scenes, s.smoothing FROM picsearch.run_log WHERE state = 'live';
    s.top := coalesce(s.top, picsearch._head_places());
    s.mode := by_what;
    s.signature := signature;
    s.metric := metric;
    s.keyword := keyword;
    RETURN s;
END $$;

-- Some given tags, folded. One that only hidden pictures have is as unknown as one that no picture has.
CREATE OR REPLACE FUNCTION picsearch._given_tags(tags text[], predicate picsearch.predicate) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
BEGIN
    PERFORM picsearch._refuse(format('The tags are refused: %s.', fault))
    FROM picsearch._tags_fault(tags) fault WHERE fault IS NOT NULL;
    RETURN ARRAY(
        SELECT CASE WHEN predicate IS NULL OR picsearch._in_use(picsearch._tag_terms(tag), predicate, passing_ids)
                    THEN tag END
        FROM (SELECT DISTINCT picsearch.fold(unnest(tags))) folded (tag) WHERE tag <> '');
END $$;

-- One subject of a comparison: a stored picture by its key, or else the `tags` and `look` of another.
CREATE OR REPLACE FUNCTION picsearch._subject(
    s picsearch.subject, key text, tags text[], look jsonb, predicate picsearch.predicate)
RETURNS picsearch.subject LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored picsearch.pictures;
    has_tags boolean;
BEGIN
    IF key IS NOT NULL THEN
        stored := picsearch._picture(key, picsearch._within(predicate));
        s.picture := stored.id;
    ELSE
        s.tags := picsearch._given_tags(tags, predicate);
    END IF;
    has_tags := s.mode <> 'look' AND coalesce(cardinality(stored.terms), cardinality(s.tags)) > 0;
    IF s.mode <> 'tags' THEN
        s := picsearch._with_look(s, look);
    END IF;
    s.mode := CASE WHEN picsearch._has_look(s) THEN CASE WHEN has_tags THEN 'both' ELSE 'look' END
                   WHEN has_tags THEN 'tags' END;
    RETURN s;
END $$;

CREATE OR REPLACE FUNCTION picsearch._has_look(s picsearch.subject) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT s.code IS NOT NULL OR s.hash16 IS NOT NULL
$$;

-- A list's subjects, an example first. All get one mode, so that their scores are on one scale.
CREATE OR REPLACE FUNCTION picsearch._subjects(
    comparison picsearch.subject, keys text[], unlike text[], tags text[], look jsonb, predicate picsearch.predicate)
RETURNS picsearch.subject[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    key text;
    s picsearch.subject;
    seen integer[];
    mode text;
    given picsearch.subject[];
    subjects picsearch.subject[];
BEGIN
    IF (coalesce(cardinality(keys), 0) = 0) = (tags IS NULL AND look IS NULL) THEN
        PERFORM picsearch._refuse(
            'Give examples: either the keys of stored pictures, or the tags or image of another.');
    ELSIF greatest(cardinality(keys), cardinality(unlike)) > picsearch._most_examples() THEN
        PERFORM picsearch._refuse(
            format('Give at most %1$s examples and %1$s counter-examples.', picsearch._most_examples()));
    ELSIF array_ndims(keys) > 1 OR array_ndims(unlike) > 1 OR array_position(keys || unlike, NULL) IS NOT NULL THEN
        PERFORM picsearch._refuse('Give the examples as a plain list of keys, with no null.');
    ELSIF keys && unlike THEN
        PERFORM picsearch._refuse('A picture is given as an example and as a counter-example. Leave one out.');
    END IF;
    FOREACH key IN ARRAY CASE WHEN cardinality(keys) > 0 THEN keys ELSE '{NULL}' END || unlike LOOP
        s := picsearch._subject(comparison, key, tags, CASE WHEN key IS NULL THEN look END, predicate);
        CONTINUE WHEN s.picture = ANY (seen);
        seen := seen || s.picture;
        -- An example with nothing to compare does only what such a counter-example does: it stays out of the list.
        s.unwanted := s.mode IS NULL OR (key = ANY (unlike)) IS TRUE;
        IF s.unwanted THEN
            given := given || s;
        ELSE
            given := s || given;
            mode := CASE WHEN mode <> s.mode THEN 'both' ELSE s.mode END;
        END IF;
    END LOOP;
    FOREACH s IN ARRAY given LOOP
        s.mode := mode;
        subjects := subjects || picsearch._with_lists(s);
    END LOOP;
    RETURN subjects;
END $$;
