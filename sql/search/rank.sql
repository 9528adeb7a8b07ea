-- The best matches of a parsed query, found without scoring them all where that can be.

-- How many words of a query score, if their postings are worth reading in order. They are not if it has many words,
-- or needs a rare one: few pictures match it then, and the index of documents finds those sooner.
CREATE OR REPLACE FUNCTION picsearch._walked_words(q picsearch.query) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tokens CONSTANT picsearch.token[] := q.tokens;
    forms CONSTANT picsearch.form[] := q.forms;
    places integer[] := '{}';
    needed integer;
BEGIN
    FOR place IN 1..cardinality(tokens) LOOP
        CONTINUE WHEN ((tokens[place]).clause > 0) IS NOT TRUE;
        places := places || place;
    END LOOP;
    IF cardinality(places) > picsearch._most_walked_words() THEN
        RETURN NULL;
    ELSIF cardinality(q.clauses) > 1 THEN
        FOREACH needed IN ARRAY places LOOP
            CONTINUE WHEN EXISTS (
                SELECT FROM unnest(forms) WHERE place = needed AND picsearch._frequency(lexeme) >= picsearch._common());
            RETURN NULL;
        END LOOP;
    END IF;
    RETURN greatest(cardinality(places), 1);
END $$;

-- Fagin's threshold algorithm. Each word's postings are read in order, and their pictures scored. No unread picture
-- beats the sum of the last postings read, and one that ties has a later key. So reading stops when enough pictures
-- come before that edge. Null if that would take too long.
CREATE OR REPLACE FUNCTION picsearch._best_by_postings(
    q picsearch.query, predicate picsearch.predicate, passing_ids integer[], after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    words CONSTANT integer := picsearch._walked_words(q);
    done integer := 0;
    depth integer := ceil(wanted * picsearch._postings_per_hit(CASE words WHEN 1 THEN 'one word' ELSE 'several' END));
    ids integer[];
    edge picsearch.ranked;
    whole_edge picsearch.ranked;
    ended boolean;
    scored picsearch.ranked[];
    best picsearch.ranked[];
BEGIN
    WHILE depth * words <= wanted * picsearch._postings_per_hit('most') LOOP
        SELECT array_agg(picture) FILTER (WHERE n > done AND n <= depth),
               picsearch._score_of((sum(points) FILTER (WHERE n = depth AND place > 0))::bigint, q),
               max(key) FILTER (WHERE n = depth AND place > 0),
               picsearch._score_of(max(points) FILTER (WHERE n = depth AND place = 0), q),
               max(key) FILTER (WHERE n = depth AND place = 0)
        INTO ids, edge.score, edge.key, whole_edge.score, whole_edge.key FROM (
            SELECT f.place, posting.*, row_number() OVER (PARTITION BY f.place ORDER BY points DESC, key) AS n
            FROM unnest(q.forms) f, LATERAL (
                SELECT p.picture, p.key, points FROM picsearch.postings p,
                    LATERAL (SELECT -p.rank::bigint * f.weight * CASE f.place WHEN 0 THEN q.total ELSE 1 END) _ (points)
                -- With one word, a picture's best posting is its score, so those before the cursor need no look.
                WHERE p.lexeme = f.lexeme
                    AND (words > 1 OR picsearch._is_after(picsearch._score_of(points, q), p.key, after))
                    AND ((predicate).test IS NULL
                         OR EXISTS (SELECT FROM picsearch._passing(p.picture, predicate, passing_ids)))
                ORDER BY p.rank, p.key LIMIT depth) posting) round;
        ended := edge.key IS NULL AND whole_edge.key IS NULL;
        EXIT WHEN ended AND q.match::text ~ '<->|[*]';  -- a split word or a prefix can match with no posting

        scored := scored || picsearch._ranked_matches(q, ids);
        best := ARRAY(
            SELECT DISTINCT ON (r.score, r.key) r FROM unnest(scored) r
            WHERE picsearch._is_after(r.score, r.key, after)
                AND (edge.key IS NULL OR NOT picsearch._is_after(r.score, r.key, edge))
                AND (whole_edge.key IS NULL OR NOT picsearch._is_after(r.score, r.key, whole_edge))
            ORDER BY r.score DESC, r.key LIMIT wanted);
        IF ended OR cardinality(best) = wanted THEN
            RETURN best;
        END IF;
        EXIT WHEN cardinality(scored) * picsearch._postings_per_hit('most') < depth * words;  -- matches are sparse
        done := depth;
        depth := done * CASE WHEN 2 * cardinality(best) > wanted THEN 2 ELSE 4 END;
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
