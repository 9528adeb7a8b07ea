-- The pictures that are worth scoring for a list.

-- The pictures that pass and likely score best by tags. If there are fewer than `wanted`, no other scores above 0.
CREATE OR REPLACE FUNCTION picsearch._tag_candidates(
    subjects picsearch.subject[], among integer[], predicate picsearch.predicate, wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    terms integer[];
    weights double precision[];
    ids integer[];
BEGIN
    SELECT array_agg(term), array_agg(weight) INTO terms, weights FROM (
        SELECT term, sum(weight) AS weight FROM unnest(subjects) s, unnest(s.terms, s.weights) _ (term, weight)
        WHERE NOT s.unwanted GROUP BY term) summed;
    ids := picsearch._shortlist(
        terms, weights, picsearch._shortlist_budget(wanted), among, predicate, wanted + picsearch._shortlist_margin());
    IF cardinality(ids) < wanted + cardinality(subjects) THEN
        ids := ARRAY(
            SELECT picture FROM (SELECT DISTINCT picture FROM picsearch.links WHERE term = ANY (terms)) linked
            WHERE EXISTS (SELECT FROM picsearch._passing(picture, predicate, among)));
    END IF;
    RETURN ids;
END $$;

-- The candidates for the best `wanted` places. The subjects need their weights.
CREATE OR REPLACE FUNCTION picsearch._candidates(
    subjects picsearch.subject[], among integer[], predicate picsearch.predicate, wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    mode CONSTANT text := (subjects[1]).mode;
    -- The best by both, or for several subjects, need not be among the first for each.
    depth CONSTANT integer := wanted + CASE WHEN mode = 'both' OR cardinality(subjects) > 1
                                            THEN picsearch._head_places() + cardinality(subjects) ELSE 1 END;
    s picsearch.subject;
    ids integer[];
    nearest integer[];
BEGIN
    IF mode <> 'look' THEN
        ids := picsearch._tag_candidates(subjects, among, predicate, wanted);
    END IF;
    FOREACH s IN ARRAY subjects LOOP
        CONTINUE WHEN s.unwanted OR mode = 'tags' OR NOT picsearch._has_look(s);
        nearest := picsearch._lookalikes(s, among, predicate, depth);
        IF among IS NULL AND cardinality(nearest) < depth THEN  -- more may lie beyond the nearest cells
            nearest := picsearch._lookalikes(s, picsearch._all_passing(predicate), NULL, depth);
        END IF;
        ids := ids || nearest;
    END LOOP;
    RETURN ARRAY(SELECT DISTINCT unnest(ids));
END $$;
