-- From a parsed query to the pictures that match it literally.

-- The level, then TF-IDF within the level, mapped into (0.1, 1). Expansions score below 0.1.
CREATE OR REPLACE FUNCTION picsearch._text_score(level integer, tfidf double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT (level + 2 - 1 / (1 + tfidf)) / 10
$$;

-- Whether a picture has a word in this way.
CREATE OR REPLACE FUNCTION picsearch._has(terms integer[], title text, description text, m picsearch.word_match)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN NOT terms && m.terms THEN false
                WHEN m.phrase IS NULL THEN true
                ELSE picsearch._has_phrase(
                    picsearch._words(CASE WHEN m.level > 1 THEN title ELSE description END), m.phrase) END
$$;

-- Those of some pictures that match and pass, with their scores. A picture stands at the level of its weakest clause.
CREATE OR REPLACE FUNCTION picsearch._score_matches(matches picsearch.word_match[], ids integer[], predicate picsearch.predicate)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    clauses CONSTANT integer := (SELECT count(DISTINCT clause) FROM unnest(matches) WHERE clause > 0);
    -- Most candidates lack the second rarest clause, which is quick to test.
    second CONSTANT integer[] := (
        SELECT array_agg(term) FROM unnest(matches) m, unnest(m.terms) term WHERE m.clause > 0
        GROUP BY m.clause ORDER BY max(m.pictures), m.clause OFFSET 1 LIMIT 1);
BEGIN
    RETURN ARRAY(
        SELECT (p.id, p.key, picsearch._text_score(best.level, best.idf / p.sizes[picsearch._field(best.level)]),
                (ARRAY['tag', 'title', 'description'])[picsearch._field(best.level)], NULL)::picsearch.ranked
        FROM picsearch.pictures p, LATERAL (
            SELECT min(level) AS level, sum(idf) AS idf FROM (
                SELECT clause, max(level) AS level, sum(idf) AS idf FROM (
                    SELECT m.clause, max(m.level) AS level, max(m.idf) AS idf FROM unnest(matches) m
                    WHERE picsearch._has(p.terms, p.title, p.description, m) GROUP BY m.clause, m.word
                ) by_word GROUP BY clause
            ) by_clause HAVING min(clause) > 0 AND count(*) = clauses) best
        WHERE p.id = ANY (ids) AND (second IS NULL OR p.terms && second) AND (predicate IS NULL OR picsearch._passes(p, predicate)));
END $$;

-- The terms of the rarest clause, which every match has one of, each with the best level that it can lead to.
CREATE OR REPLACE FUNCTION picsearch._leads(matches picsearch.word_match[])
RETURNS TABLE (term integer, level integer, in_order boolean) LANGUAGE sql IMMUTABLE AS $$
    WITH clauses AS (
        SELECT clause, max(level) AS level, max(pictures) AS pictures
        FROM unnest(matches) WHERE clause > 0 GROUP BY clause)
    SELECT term, least(m.level, weakest), picsearch._field(m.level) = picsearch._field(least(m.level, weakest))
    FROM unnest(matches) m, unnest(m.terms) term, (SELECT min(level) FROM clauses) _ (weakest)
    WHERE m.clause = (SELECT clause FROM clauses ORDER BY pictures, clause LIMIT 1)
        AND NOT EXISTS (SELECT FROM unnest(matches) x WHERE x.clause = 0 AND x.phrase IS NULL AND term = ANY (x.terms))
$$;

-- The best matches after a cursor. Postings are read in order of the best score that their picture can have,
-- until enough pictures score at least as well as any that is unread.
CREATE OR REPLACE FUNCTION picsearch._best_matches(
    matches picsearch.word_match[], predicate picsearch.predicate, passing_ids integer[], after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    idf double precision;
    rarest integer;
    exact boolean;  -- a posting's bound is its picture's score, so those before the cursor need no look
    done integer := 0;
    depth integer;
    ids integer[];
    edge picsearch.ranked;
    scored picsearch.ranked[];
    best picsearch.ranked[];
BEGIN
    SELECT sum(w.idf), min(w.pictures), count(*) = 1 AND NOT bool_or(w.phrases) INTO idf, rarest, exact FROM (
        SELECT max(m.idf) AS idf, max(m.pictures) AS pictures, bool_or(m.phrase IS NOT NULL) AS phrases
        FROM unnest(matches) m WHERE m.clause > 0 GROUP BY m.clause, m.word) w;
    IF idf IS NULL THEN
        RETURN '{}';
    ELSIF 10 * cardinality(passing_ids) < rarest THEN  -- the filter's own pictures are the shorter way
        RETURN picsearch._page(picsearch._score_matches(matches, passing_ids, NULL), NULL, after, wanted);
    END IF;
    depth := CASE WHEN exact AND (predicate IS NULL OR passing_ids IS NOT NULL) THEN wanted ELSE 4 * wanted END;
    LOOP
        SELECT array_agg(picture), (array_agg(bound))[depth - done], (array_agg(key))[depth - done]
        INTO ids, edge.score, edge.key FROM (
            SELECT posting.* FROM picsearch._leads(matches) lead, LATERAL (
                SELECT l.picture, CASE WHEN lead.in_order THEN l.key COLLATE "C" ELSE '' END AS key, bound
                FROM picsearch._postings(lead.term, CASE WHEN passing_ids IS NOT NULL THEN predicate END, passing_ids) l,
                     LATERAL (SELECT picsearch._text_score(
                         lead.level, CASE WHEN lead.in_order THEN idf / l.size ELSE 'Infinity' END)) _ (bound)
                WHERE NOT exact OR picsearch._is_after(bound, l.key, after)
                ORDER BY l.size, l.key COLLATE "C" LIMIT depth) posting
            ORDER BY bound DESC, key OFFSET done LIMIT depth - done) round;
        IF edge.key = '' THEN  -- these postings are in no useful order, so all are read
            ids := ARRAY(SELECT l.picture FROM picsearch._leads(matches) lead JOIN picsearch.links l USING (term));
            edge := NULL;
        END IF;
        scored := scored || picsearch._score_matches(matches, ids, predicate);
        best := ARRAY(
            SELECT DISTINCT ON (r.score, r.key) r FROM unnest(scored) r
            WHERE picsearch._is_after(r.score, r.key, after)
                AND (edge IS NULL OR NOT picsearch._is_after(r.score, r.key, edge))
            ORDER BY r.score DESC, r.key LIMIT wanted);
        EXIT WHEN edge IS NULL OR cardinality(best) = wanted;

        done := depth;
        depth := least(done * least(8, 1.5 * wanted / (cardinality(best) + 0.1)), 1e9);
    END LOOP;
    RETURN best;
END $$;

-- The same for _parse_as_tag's matches. A picture has one spelling of a tag, so its posting tells its score.
CREATE OR REPLACE FUNCTION picsearch._best_tagged(
    matches picsearch.word_match[], predicate picsearch.predicate, passing_ids integer[], after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF 10 * cardinality(passing_ids) < matches[1].pictures THEN
        RETURN picsearch._best_matches(matches, predicate, passing_ids, after, wanted);
    END IF;
    RETURN ARRAY(
        SELECT (picture, key, score, 'tag', NULL)::picsearch.ranked
        FROM unnest(matches) m, unnest(m.terms) term, LATERAL (
            SELECT picture, key COLLATE "C", score
            FROM picsearch._postings(term, predicate, passing_ids),
                 LATERAL (SELECT picsearch._text_score(m.level, m.idf / size)) _ (score)
            WHERE picsearch._is_after(score, key, after) ORDER BY size, 2 LIMIT wanted) posting
        ORDER BY score DESC, key LIMIT wanted);
END $$;

-- The ids of all the pictures that match a query and pass, sorted.
CREATE OR REPLACE FUNCTION picsearch._all_matches(query text, predicate picsearch.predicate) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    as_tag CONSTANT picsearch.word_match[] := picsearch._parse_as_tag(query);
    as_words CONSTANT picsearch.word_match[] := picsearch._parse(query, predicate);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    matches picsearch.word_match[];
    ids integer[];
    found integer[] := '{}';
BEGIN
    FOR reading IN 1..2 LOOP
        matches := CASE reading WHEN 1 THEN as_tag ELSE as_words END;
        ids := coalesce(passing_ids, ARRAY(
            SELECT l.picture FROM picsearch._leads(matches) lead JOIN picsearch.links l USING (term)));
        -- One plain word needs no look at the pictures. The reading as words excludes only what the other one finds.
        IF predicate IS NOT NULL OR EXISTS (
            SELECT FROM unnest(matches) m WHERE m.clause > 1 OR m.phrase IS NOT NULL OR (m.clause = 0 AND m.level < 7)
        ) THEN
            ids := ARRAY(SELECT picture FROM unnest(picsearch._score_matches(matches, ids, predicate)));
        END IF;
        found := found || ids;
    END LOOP;
    RETURN ARRAY(SELECT id FROM unnest(found) id GROUP BY id ORDER BY id);
END $$;
