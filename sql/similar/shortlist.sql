-- The pictures that likely score best by tags, from the postings of the subject's heaviest terms.

-- The postings of a subject's terms, the heaviest term's first: `budget` of them, or all if that is null.
CREATE OR REPLACE FUNCTION picsearch._weighted_postings(s picsearch.subject, budget integer)
RETURNS TABLE (picture integer, key text, size integer, weight double precision) LANGUAGE sql STABLE AS $$
    SELECT l.picture, l.key, l.size, heavy.weight
    FROM (SELECT unnest(s.terms) AS term, unnest(s.weights) AS weight ORDER BY weight DESC) heavy, LATERAL (
        SELECT picture, key, size FROM picsearch.links WHERE term = heavy.term
        ORDER BY size, key LIMIT budget / picsearch._least_terms()) l
    LIMIT budget
$$;

-- The best pictures that pass, with their weight in those postings. Only the first few `entries` bring pictures in, and
-- the lighter rest add to them, as in MaxScore. Ties go by key, as in a list.
CREATE OR REPLACE FUNCTION picsearch._heaviest(
    s picsearch.subject, budget integer, entries integer, among integer[], predicate picsearch.predicate,
    wanted integer)
RETURNS TABLE (picture integer, key text, size integer, weight double precision) LANGUAGE plpgsql STABLE
SET enable_sort = off AS $$  -- the planner expects few postings, and would group them by sorting
BEGIN
    RETURN QUERY SELECT * FROM (
        SELECT l.picture, l.key, l.size, sum(l.weight) FROM picsearch._weighted_postings(s, budget) l
        WHERE entries IS NULL AND among IS NULL OR l.picture IN (
            SELECT e.picture FROM picsearch._weighted_postings(s, budget) e
            WHERE among IS NULL OR EXISTS (SELECT FROM picsearch._passing(e.picture, NULL, among)) LIMIT entries)
        GROUP BY l.picture, l.key, l.size
        ORDER BY sum(l.weight) / l.size ^ picsearch._size_power() DESC, l.key COLLATE "C"
        LIMIT wanted * CASE WHEN predicate IS NULL THEN 1 ELSE picsearch._tests_a_place() END) best
    WHERE EXISTS (SELECT FROM picsearch._passing(best.picture, predicate)) LIMIT wanted;
END $$;

-- The candidates for the best `wanted` places, with those of their `scores` that the postings tell. If there are fewer,
-- no other picture scores above 0.
CREATE OR REPLACE FUNCTION picsearch._tag_shortlist(
    s picsearch.subject, among integer[], predicate picsearch.predicate, wanted integer,
    OUT ids integer[], OUT scores real[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    small CONSTANT boolean := (SELECT max(id) - min(id) < picsearch._all_scored() FROM picsearch.pictures);
    effort CONSTANT double precision := picsearch._shortlist_effort(s.smoothing);
    length CONSTANT integer := effort * picsearch._shortlist_length(wanted, predicate IS NOT NULL);
    reach double precision := effort;
BEGIN
    FOR attempt IN 1..2 LOOP
        EXIT WHEN small AND predicate IS NULL;
        ids := ARRAY(SELECT picture FROM picsearch._heaviest(
            s, (reach * picsearch._shortlist_budget(wanted, among IS NOT NULL))::integer,
            (reach * picsearch._shortlist_entries(wanted, predicate IS NOT NULL))::integer, among, predicate, length));
        IF cardinality(ids) = length THEN
            RETURN;
        ELSIF predicate IS NULL THEN  -- as where one batch of pictures shares all the heaviest tags
            reach := picsearch._stretch_growth() * reach;
        ELSE  -- too few pass to test them one by one
            among := picsearch._all_passing(predicate);
            predicate := NULL;
        END IF;
    END LOOP;
    -- All postings give a picture's whole weight. Over its norm, that is its score, unless the run pruned its links.
    SELECT array_agg(picture), array_agg(score) INTO ids, scores FROM (
        SELECT w.picture, CASE WHEN l.kept_terms IS NULL AND l.norm > 0 THEN least(w.weight / l.norm, 1) END AS score
        FROM picsearch._heaviest(s, NULL, NULL, among, NULL, length) w
        LEFT JOIN picsearch._tag_list(s.run, w.picture) l ON true
        ORDER BY w.weight / coalesce(nullif(l.norm, 0), sqrt(1 + w.size)) DESC, w.key COLLATE "C"
        LIMIT CASE s.mode WHEN 'tags' THEN picsearch._exact_length(wanted) END) best;
END $$;
