-- The pictures that a search finds by expansion. They score between 2^-9, the least that a cursor holds, and 0.1.

-- What leads to each clause. If the whole query is a keyword, what leads to that leads to all of them.
CREATE OR REPLACE FUNCTION picsearch._expansion_evidence(matches picsearch.word_match[], predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.clue[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    whole CONSTANT picsearch.word_match := matches[1];
    whole_tag CONSTANT text := CASE WHEN picsearch._in_use(whole.terms, predicate, passing_ids) THEN whole.word END;
    own CONSTANT integer[] := ARRAY(SELECT unnest(m.terms) FROM unnest(matches) m);
    live CONSTANT integer := picsearch._live();
    words text[];
    tags text[];
    clue picsearch.clue;
    clues picsearch.clue[];
BEGIN
    FOR clue.clause, words IN
        SELECT clause, array_agg(DISTINCT word) FROM unnest(matches) WHERE clause > 0 GROUP BY clause
    LOOP
        tags := ARRAY(SELECT CASE word WHEN whole_tag THEN word ELSE picsearch._best_tag(word, predicate, passing_ids) END
                      FROM unnest(words) word);
        IF whole.word <> ALL (words) THEN
            words := words || whole.word;
            tags := tags || whole_tag;
        END IF;
        SELECT array_agg(id) FILTER (WHERE hyponym), array_agg(id) FILTER (WHERE NOT hyponym),
               array_agg(weight) FILTER (WHERE NOT hyponym), bool_and(vague) FILTER (WHERE NOT hyponym)
        INTO clue.hyponyms, clue.terms, clue.weights, clue.vague FROM (
            -- Words from look-alike pictures find few hidden tags, and the look-alikes themselves many.
            SELECT id, source = 'hyponym' AS hyponym, bool_and(source = 'hypernym') AS vague,
                   sum(score * CASE source WHEN 'look' THEN 0.1::real WHEN 'hypernym' THEN 0.4 ELSE 1 END) AS weight
            FROM unnest(words, tags) _ (word, tag), picsearch._expansions(word, tag, predicate, passing_ids)
            WHERE source = 'hyponym' OR id <> ALL (own)  -- or one word would stand in for another
            GROUP BY 1, 2 ORDER BY id) summed;
        SELECT array_agg(id), array_agg(2 * score) INTO clue.alike, clue.votes FROM (
            SELECT id, score FROM picsearch.expansions, unnest(ids, scores) WITH ORDINALITY _ (id, score, place)
            WHERE run = live AND tag = ANY (tags) AND source = 'lookalikes' ORDER BY place) stored;
        clues := clues || clue;
    END LOOP;
    RETURN clues;
END $$;

-- A query whose clauses are also met by their hyponyms. All words weigh alike, known or not.
CREATE OR REPLACE FUNCTION picsearch._with_hyponyms(matches picsearch.word_match[], clues picsearch.clue[])
RETURNS picsearch.word_match[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT (clause, word, pictures, 1, level, terms, phrase)::picsearch.word_match FROM unnest(matches))
        || ARRAY(
            SELECT (clause, '', (picsearch._rarity('', hyponyms)).pictures, 1, 6, hyponyms, NULL)::picsearch.word_match
            FROM unnest(clues) WHERE hyponyms IS NOT NULL);
END $$;

-- The best pictures that meet every clause, some only by a hyponym. However many there are, all can be reached.
CREATE OR REPLACE FUNCTION picsearch._descendants(
    matches picsearch.word_match[], predicate picsearch.predicate, passing_ids integer[], after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    after.score := 8 * after.score;  -- they score an eighth of a literal match, which is exact in floating point
    -- One search for each clause that can be the first that a picture does not meet literally.
    RETURN ARRAY(
        SELECT (r.picture, r.key, r.score / 8, 'expansion', NULL)::picsearch.ranked
        FROM unnest(matches) first, unnest(picsearch._best_matches(ARRAY(
            SELECT (CASE WHEN m.clause = first.clause AND m.word <> '' THEN 0 ELSE m.clause END,
                    m.word, m.pictures, m.idf, m.level, m.terms, m.phrase)::picsearch.word_match
            FROM unnest(matches) m WHERE m.word <> '' OR m.clause >= first.clause), predicate, passing_ids, after, wanted)) r
        WHERE first.word = '' AND first.clause > 0 ORDER BY r.score DESC, r.key LIMIT wanted);
END $$;

-- Pictures that meet some clauses only by their clues, scored by the weakest of those. A picture that has tags must
-- have one that is a clue: its look only adds to that.
CREATE OR REPLACE FUNCTION picsearch._hinted(
    matches picsearch.word_match[], clues picsearch.clue[], predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    candidates CONSTANT integer[] := picsearch._expansion_candidates(matches, clues, predicate, passing_ids);
BEGIN
    RETURN ARRAY(
        SELECT (p.id, p.key, 2 ^ -9 + picsearch._rounded(weakest / (1 + weakest)) / 128,
                CASE WHEN p.sizes[1] = 0 THEN 'look' ELSE 'expansion' END, NULL)::picsearch.ranked
        FROM picsearch.pictures p, LATERAL (SELECT ARRAY(
            SELECT m.clause FROM unnest(matches) m WHERE picsearch._has(p.terms, p.title, p.description, m)) OFFSET 0
        ) _ (met), LATERAL (
            SELECT min(CASE WHEN w.weight > 0 OR p.sizes[1] = 0 THEN w.weight / greatest(p.sizes[1], 1) ^ 0.75::real
                            + coalesce(c.votes[array_position(c.alike, p.id)], 0) ELSE 0 END) AS weakest
            FROM unnest(clues) c, picsearch._weigh(p.terms[:p.sizes[1]], c.terms, c.weights) w
            WHERE c.clause <> ALL (met) AND 0 <> ALL (met)) evidence
        WHERE p.id = ANY (candidates) AND weakest > 0);
END $$;

-- The best pictures after a cursor that are no literal match, but meet each clause literally or by an expansion.
CREATE OR REPLACE FUNCTION picsearch._expanded(
    matches picsearch.word_match[], predicate picsearch.predicate, passing_ids integer[], after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    clues CONSTANT picsearch.clue[] := picsearch._expansion_evidence(matches, predicate, passing_ids);
    hyponyms CONSTANT integer[] := ARRAY(SELECT unnest(c.hyponyms) FROM unnest(clues) c);
    page picsearch.ranked[] := '{}';
    leads integer[];
BEGIN
    IF hyponyms <> '{}' THEN
        matches := picsearch._with_hyponyms(matches, clues);
        page := picsearch._descendants(matches, predicate, passing_ids, after, wanted);
    END IF;
    IF cardinality(page) < wanted
        AND EXISTS (SELECT FROM unnest(clues) WHERE terms IS NOT NULL OR alike IS NOT NULL) THEN
        page := page || picsearch._page(
            picsearch._hinted(matches, clues, predicate, passing_ids), NULL, after, wanted - cardinality(page));
    END IF;

    leads := hyponyms || ARRAY(
        SELECT term FROM unnest(clues) c, unnest(c.terms, c.weights) _ (term, weight) ORDER BY weight DESC, term);
    RETURN ARRAY(
        SELECT (r.picture, r.key, r.score, r.reason, nullif(ARRAY(
            SELECT (SELECT name FROM picsearch.terms WHERE id = term)
            FROM (SELECT unnest(terms[:sizes[1]]) FROM picsearch.pictures WHERE id = r.picture) own (term)
            WHERE term = ANY (leads) ORDER BY array_position(leads, term) LIMIT 5), '{}'))::picsearch.ranked
        FROM unnest(page) r);
END $$;
