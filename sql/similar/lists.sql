-- A list of similar pictures, over the whole collection or `among` some pictures that pass, such as a search's matches.
--
-- It is made of stretches: a head, then ever longer ones that are worked out when a page needs them. A stretch holds
-- only pictures that rank after the one before, and none depends on the limit or the page, so pages never overlap.

-- The stored lists' pictures that pass, scored as they are now, and the head that they make. Null if too few are left.
CREATE OR REPLACE FUNCTION picsearch._stored_head(
    s picsearch.subject, predicate picsearch.predicate, OUT scored picsearch.ranked[], OUT stretch picsearch.ranked[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    rescoring CONSTANT text[] := '{added, tags, look, removed}';
    lists CONSTANT integer := CASE s.mode WHEN 'both' THEN 2 ELSE 1 END;
    writes integer;
    written integer[];
    ids integer[] := s.neighbours;
    -- The head is no longer than what is unchanged: a picture that fell far must not take its end down with it.
    sure integer := cardinality(ids);
BEGIN
    SELECT count(*), array_agg(picture) FILTER (WHERE kind = ANY (rescoring)) INTO writes, written
    FROM (SELECT picture, kind FROM picsearch.changes WHERE run IS NULL LIMIT picsearch._recent_writes() + 1) pending;
    IF writes > picsearch._recent_writes() THEN
        written := NULL;
        IF s.pictures < picsearch._stored_share() * (s.pictures::bigint + (SELECT max(id) FROM picsearch.pictures)
            - (SELECT max(picture) FROM picsearch.picture_lists WHERE run = s.run)) THEN
            RETURN;
        END IF;
    END IF;
    IF writes > 0 OR predicate IS NOT NULL OR lists > 1 THEN
        SELECT array_agg(DISTINCT id), count(*) FILTER (
            WHERE writes = 0 OR NOT EXISTS (SELECT FROM picsearch._writes(id) WHERE kind = ANY (rescoring)))
        INTO ids, sure FROM unnest(ids || written) id WHERE EXISTS (SELECT FROM picsearch._passing(id, predicate));
    END IF;
    IF sure >= picsearch._stored_share() * lists * s.top THEN
        sure := ceil(sure * CASE s.mode WHEN 'both' THEN picsearch._fused_head_share() ELSE 1 END);
        scored := picsearch._scored(ARRAY[s], ids);
        stretch := CASE WHEN sure = cardinality(ids) THEN scored ELSE picsearch._best(scored, NULL, NULL, sure) END;
    END IF;
END $$;

-- The stretch that follows a picture, worked out now: `wanted` places, after `listed` others. It is the whole rest of
-- the list if no `more` can follow.
CREATE OR REPLACE FUNCTION picsearch._stretch(
    subjects picsearch.subject[], among integer[], predicate picsearch.predicate, after picsearch.ranked,
    listed integer, wanted integer, OUT stretch picsearch.ranked[], OUT more boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    reranking CONSTANT boolean := (subjects[1]).keyword IS NOT NULL;
    depth integer := listed + wanted + cardinality(subjects);
    candidates record;
    dry boolean;
BEGIN
    FOR n IN 1..cardinality(subjects) LOOP
        subjects[n] := picsearch._with_weights(subjects[n]);
    END LOOP;
    -- By one look alone, the candidates among some pictures are exact, and quicker.
    WHILE among IS NULL OR cardinality(among) > CASE WHEN (subjects[1]).mode = 'look' AND cardinality(subjects) = 1
                                                     THEN depth ELSE picsearch._all_scored() END LOOP
        candidates := picsearch._candidates(subjects, among, predicate, depth);
        stretch := picsearch._best(picsearch._scored(candidates.subjects, candidates.ids), NULL, after, wanted);
        more := cardinality(stretch) = wanted;
        dry := coalesce(cardinality(candidates.ids), 0) < depth;
        IF more OR dry AND NOT reranking THEN
            RETURN;
        END IF;
        EXIT WHEN dry;  -- the matches that score 0 are due too
        depth := picsearch._stretch_growth() * depth;
    END LOOP;
    stretch := picsearch._scored(subjects, among, reranking);
    IF after.key IS NOT NULL THEN
        stretch := picsearch._best(stretch, NULL, after, NULL);
    END IF;
    more := false;
END $$;

-- A list's first stretch, whether `more` may follow, and the best that were `scored`, which its cutoff is set from.
CREATE OR REPLACE FUNCTION picsearch._head(
    subjects picsearch.subject[], among integer[], predicate picsearch.predicate,
    OUT scored picsearch.ranked[], OUT stretch picsearch.ranked[], OUT more boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    head record;
    s CONSTANT picsearch.subject := subjects[1];
BEGIN
    more := s.mode IS NOT NULL;
    IF NOT more THEN
        stretch := '{}';
    ELSIF s.stored AND among IS NULL AND cardinality(subjects) = 1 THEN
        head := picsearch._stored_head(s, predicate);
        scored := head.scored;
        stretch := head.stretch;
    END IF;
    IF stretch IS NULL THEN
        SELECT * INTO stretch, more FROM picsearch._stretch(subjects, among, predicate, NULL, 0, s.top);
    END IF;
    scored := coalesce(scored, stretch);
END $$;

-- Some places of a list that starts with a `stretch`: those that come after a cursor and reach a threshold.
CREATE OR REPLACE FUNCTION picsearch._places(
    subjects picsearch.subject[], among integer[], predicate picsearch.predicate,
    stretch picsearch.ranked[], more boolean, threshold double precision, after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    page picsearch.ranked[] := '{}';
    last picsearch.ranked;
    listed integer := 0;
    length integer := picsearch._head_places();
BEGIN
    LOOP
        page := page || picsearch._best(stretch, threshold, after, wanted - cardinality(page));
        EXIT WHEN cardinality(page) = wanted OR NOT more OR stretch[cardinality(stretch)].score < threshold;
        stretch := picsearch._best(stretch, NULL, NULL, NULL);  -- the next starts after the last's key too
        last := stretch[cardinality(stretch)];
        listed := listed + cardinality(stretch);
        length := picsearch._stretch_growth() * length;
        SELECT * INTO stretch, more FROM picsearch._stretch(subjects, among, predicate, last, listed, length);
    END LOOP;
    RETURN page;
END $$;
