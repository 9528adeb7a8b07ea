-- The pictures that are worth scoring for a list.

-- Several examples as one subject by tags, with their summed weights.
CREATE OR REPLACE FUNCTION picsearch._pooled(subjects picsearch.subject[]) RETURNS picsearch.subject
LANGUAGE plpgsql STABLE AS $$
DECLARE
    pooled picsearch.subject := subjects[1];
BEGIN
    SELECT array_agg(term), array_agg(weight) INTO pooled.terms, pooled.weights FROM (
        SELECT term, sum(weight) AS weight FROM unnest(subjects) s, unnest(s.terms, s.weights) _ (term, weight)
        WHERE NOT s.unwanted GROUP BY term) summed;
    RETURN pooled;
END $$;

-- The candidates for the best `wanted` places; if there are fewer, no other scores above 0. The subjects need their
-- weights, and come back with the scores that were found on the way.
CREATE OR REPLACE FUNCTION picsearch._candidates(
    INOUT subjects picsearch.subject[], among integer[], predicate picsearch.predicate, wanted integer,
    OUT ids integer[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    mode CONSTANT text := (subjects[1]).mode;
    s picsearch.subject := subjects[1];
    scores real[];
BEGIN
    IF mode = 'both' OR cardinality(subjects) > 1 THEN
        wanted := wanted + picsearch._blend_margin();
    END IF;
    IF mode <> 'look' AND cardinality(subjects) > 1 THEN
        ids := (picsearch._tag_shortlist(picsearch._pooled(subjects), among, predicate, wanted)).ids;
    ELSIF mode <> 'look' THEN
        SELECT * INTO ids, scores FROM picsearch._tag_shortlist(s, among, predicate, wanted);
        IF scores IS NOT NULL THEN
            s.neighbours := s.neighbours || ids;
            s.tag_scores := s.tag_scores || ARRAY(SELECT picsearch._tied(unnest(scores), s.last_score));
            subjects := ARRAY[s];
        END IF;
    END IF;
    FOREACH s IN ARRAY subjects LOOP
        CONTINUE WHEN s.unwanted OR mode = 'tags' OR NOT picsearch._has_look(s);
        ids := ARRAY(SELECT DISTINCT unnest(ids || picsearch._lookalikes(s, among, predicate, wanted)));
    END LOOP;
END $$;
