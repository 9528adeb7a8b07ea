-- The best matches of a parsed query, found without scoring them all where that can be.

-- The word whose postings are worth reading in order, and the most points that the other word can add. There is none
-- in a query of more words, or with a rare one: few pictures match it, and the index of documents finds those sooner.
CREATE OR REPLACE FUNCTION picsearch._leader(q picsearch.query, OUT leader integer, OUT rest bigint)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tokens CONSTANT picsearch.token[] := q.tokens;
    places integer[] := '{}';
    counts integer[];
BEGIN
    FOR place IN 1..cardinality(tokens) LOOP
        CONTINUE WHEN ((tokens[place]).clause > 0) IS NOT TRUE;
        places := places || place;
    END LOOP;
    IF cardinality(places) < 2 THEN
        leader := coalesce(places[1], 0);
        rest := 0;
    ELSIF cardinality(places) = 2 THEN
        SELECT (array_agg(place ORDER BY pictures, place))[1], (array_agg(best ORDER BY pictures, place))[2]
        INTO leader, rest FROM (
            SELECT place, sum(picsearch._frequency(f.lexeme)) AS pictures, max(-weight * (
                SELECT rank FROM picsearch.postings p WHERE p.lexeme = f.lexeme ORDER BY rank LIMIT 1)) AS best
            FROM unnest(q.forms) f WHERE place > 0 GROUP BY place) words
        HAVING min(pictures) >= picsearch._few_to_score() AND count(best) = 2;
    END IF;
END $$;

-- Reads the leader's postings in order of the best score that their picture can have, until enough pictures score at
-- least as well as any that is unread. Null if that would take too long, or if the postings end first.
CREATE OR REPLACE FUNCTION picsearch._best_by_postings(
    q picsearch.query, predicate picsearch.predicate, passing_ids integer[], after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    lead CONSTANT record := picsearch._leader(q);
    done integer := 0;
    depth integer := ceil(wanted * picsearch._postings_per_hit(CASE lead.rest WHEN 0 THEN 'one word' ELSE 'two' END));
    ids integer[];
    edge picsearch.ranked;
    scored picsearch.ranked[];
    best picsearch.ranked[];
BEGIN
    WHILE lead.leader IS NOT NULL AND depth <= wanted * picsearch._postings_per_hit('most') LOOP
        SELECT array_agg(picture), (array_agg(bound))[depth - done], (array_agg(key))[depth - done]
        INTO ids, edge.score, edge.key FROM (
            SELECT posting.* FROM unnest(q.forms) f, LATERAL (
                SELECT p.picture, p.key, bound FROM picsearch.postings p, picsearch._score_of(
                    -p.rank * f.weight * CASE f.place WHEN 0 THEN q.total::bigint ELSE 1 END
                    + CASE f.place WHEN 0 THEN 0 ELSE lead.rest END, q) _ (bound)
                -- With one word, a picture's best bound is its score, so those before the cursor need no look.
                WHERE p.lexeme = f.lexeme AND (lead.rest > 0 OR picsearch._is_after(bound, p.key, after))
                    AND (predicate IS NULL OR EXISTS (SELECT FROM picsearch._passing(p.picture, predicate, passing_ids)))
                ORDER BY p.rank, p.key LIMIT depth) posting
            WHERE f.place IN (0, lead.leader) ORDER BY bound DESC, key OFFSET done LIMIT depth - done) round;
        EXIT WHEN (edge.score > picsearch._score_of(lead.rest, q)) IS NOT TRUE;  -- what the other word alone can score

        scored := scored || picsearch._ranked_matches(q, ids);
        best := ARRAY(
            SELECT DISTINCT ON (r.score, r.key) r FROM unnest(scored) r
            WHERE picsearch._is_after(r.score, r.key, after) AND NOT picsearch._is_after(r.score, r.key, edge)
            ORDER BY r.score DESC, r.key LIMIT wanted);
        IF cardinality(best) = wanted THEN
            RETURN best;
        END IF;
        EXIT WHEN best = '{}';
        done := depth;
        depth := ceil(done * picsearch._postings_per_hit('one word') * wanted / cardinality(best));
    END LOOP;
    RETURN NULL;
END $$;

-- The weakest field that a literal match needs. A picture's name and its parent keywords share the last weight.
CREATE OR REPLACE FUNCTION picsearch._with_reasons(hits picsearch.ranked[], q picsearch.query)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (r.picture, r.key, r.score, (
            SELECT CASE WHEN ts_filter(lexemes, '{a}') @@ q.match THEN 'tag'
                        WHEN ts_filter(lexemes, '{a, b}') @@ q.match THEN 'title'
                        WHEN ts_filter(lexemes, '{a, b, c}') @@ q.match THEN 'description'
                        ELSE (SELECT CASE WHEN hierarchies IS NULL OR string_to_array(picsearch._words(name), ' ')
                                               && ARRAY(SELECT lexeme COLLATE "default" FROM unnest(q.forms))
                                          THEN 'name' ELSE 'expansion' END
                              FROM picsearch.pictures WHERE id = r.picture) END
            FROM picsearch.documents WHERE picture = r.picture), NULL)::picsearch.ranked
        FROM unnest(hits) r);
END $$;

-- The best matches that pass and come after a cursor.
CREATE OR REPLACE FUNCTION picsearch._best_matches(
    q picsearch.query, predicate picsearch.predicate, passing_ids integer[], after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    best picsearch.ranked[];
BEGIN
    IF q.match IS NULL OR after.score < picsearch._score_of(0, q) THEN
        RETURN '{}';
    ELSIF (cardinality(passing_ids) <= picsearch._few_to_score()) IS NOT TRUE THEN
        best := picsearch._best_by_postings(q, predicate, passing_ids, after, wanted);
    END IF;
    IF best IS NULL THEN
        best := ARRAY(
            SELECT (picture, key, score, q.reason, NULL)::picsearch.ranked FROM (
                SELECT picture, key, score
                FROM picsearch._containing(q.match, predicate, passing_ids) d, picsearch._score(d.impacts, q)
                WHERE picsearch._is_after(score, key, after) ORDER BY score DESC, key LIMIT wanted) top);
    END IF;
    RETURN CASE WHEN q.reason IS NULL AND best <> '{}' THEN picsearch._with_reasons(best, q) ELSE best END;
END $$;
