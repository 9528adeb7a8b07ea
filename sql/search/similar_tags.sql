-- The tags most like a folded tag, as the pictures that pass spell them.

CREATE OR REPLACE FUNCTION picsearch._similar_tags(own text, predicate picsearch.predicate, wanted integer)
RETURNS TABLE (name text, score double precision) LANGUAGE plpgsql STABLE AS $$
DECLARE
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    own_terms CONSTANT integer[] := picsearch._tag_terms(own);
    listed text[] := ARRAY[own];
    neighbour text;
    lowest double precision;
    ids integer[];
BEGIN
    IF NOT picsearch._in_use(own_terms, predicate, passing_ids) THEN
        RETURN;
    END IF;
    FOR neighbour, lowest IN
        SELECT (SELECT folded FROM picsearch.terms WHERE id = n.term), n.score
        FROM picsearch.tag_lists l, unnest(l.neighbours, l.scores) n (term, score)
        WHERE l.run = (SELECT picsearch._live()) AND l.tag = own
    LOOP
        name := picsearch._spelled(neighbour, predicate, passing_ids);
        score := lowest;
        CONTINUE WHEN name IS NULL;
        RETURN NEXT;
        listed := listed || neighbour;
        IF cardinality(listed) > wanted THEN
            RETURN;
        END IF;
    END LOOP;

    -- The run's list has run out, or the tag is new. The tags that it is used with follow, scaled to stay below.
    ids := ARRAY(SELECT picture FROM unnest(own_terms) term, picsearch._postings(term, predicate, passing_ids)
                 LIMIT picsearch._keyword_sample());
    RETURN QUERY
    SELECT picsearch._spelled(t.folded, predicate, passing_ids),
           coalesce(lowest, 1) * t.pictures / (cardinality(ids) + 1)
    FROM picsearch._tags_among(ids, wanted + 1) t
    WHERE t.folded <> ALL (listed) LIMIT wanted + 1 - cardinality(listed);
END $$;
