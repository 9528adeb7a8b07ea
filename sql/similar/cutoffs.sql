-- Where a list of similar pictures ends. "close" and "related" read the first scores of the list, and a calibration.

-- For a subject's scores: the least that is `alike` at all, the usual one of the `same` scene, and how far towards
-- that the best must reach to be close, as a share: the `gate`.
CREATE OR REPLACE FUNCTION picsearch._calibration(
    s picsearch.subject, OUT alike double precision, OUT same double precision, OUT gate double precision)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    look record;
BEGIN
    -- Scores by tags depend on the method and the vocabulary, so the run measures their scale.
    same := coalesce(s.nearest, picsearch._usual_nearest());
    alike := picsearch._alike_share() * same;
    gate := picsearch._close_share();
    IF s.mode <> 'tags' THEN  -- by both, to look alike is enough
        look := picsearch._look_scale(s);
        alike := picsearch._fuse(s.mode, 0, look.alike, look.chance, look.alike);
        same := picsearch._fuse(s.mode, same, look.same, look.chance, look.alike);
        gate := look.gate;
    END IF;
END $$;

-- The same scene or subject: the pictures that stand out from the crowd, if the first passes the gate.
-- No score counts as more than `same`, so a copy hides nothing.
CREATE OR REPLACE FUNCTION picsearch._close(s picsearch.subject, head picsearch.ranked[]) RETURNS double precision
LANGUAGE plpgsql STABLE AS $$
DECLARE
    c CONSTANT record := picsearch._calibration(s);
    crowd CONSTANT double precision := least(
        greatest(head[picsearch._crowd_place()].score, c.alike),
        c.alike + picsearch._crowd_limit() * (c.same - c.alike));
    gate CONSTANT double precision := crowd + c.gate * (c.same - crowd);
BEGIN
    RETURN CASE WHEN head[1].score >= gate
                THEN crowd + picsearch._close_share() * (least(head[1].score, c.same) - crowd) ELSE gate END;
END $$;

-- The same theme: part of the way from `alike` to the mean of the first places. A place beyond the head counts as the
-- head's last if `more` follow, and else as `alike`.
CREATE OR REPLACE FUNCTION picsearch._related(s picsearch.subject, head picsearch.ranked[], more boolean)
RETURNS double precision LANGUAGE plpgsql STABLE AS $$
DECLARE
    alike CONSTANT double precision := (picsearch._calibration(s)).alike;
    places CONSTANT integer := least(s.top, picsearch._head_places());
    beyond CONSTANT double precision := CASE WHEN more THEN head[cardinality(head)].score END;
BEGIN
    RETURN alike + picsearch._related_share() / places * (
        greatest(places - cardinality(head), 0) * greatest(beyond - alike, 0)
        + (SELECT coalesce(sum(score - alike), 0) FROM unnest(head[:places]) WHERE score > alike));
END $$;

-- The threshold of any cutoff but the silhouette.
CREATE OR REPLACE FUNCTION picsearch._threshold(cutoff text, s picsearch.subject, head picsearch.ranked[], more boolean)
RETURNS double precision LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF cutoff IS NULL OR cutoff = 'none' THEN
        RETURN NULL;
    ELSIF cutoff = 'auto' AND s.keyword IS NOT NULL THEN
        RETURN least(picsearch._related(s, head, more),
                     head[least(cardinality(head), picsearch._matches_kept())].score);
    ELSIF cutoff = 'close' OR cutoff = 'auto' AND s.mode = 'look' AND s.scenes THEN
        RETURN picsearch._close(s, head);
    ELSIF cutoff IN ('auto', 'related') THEN
        RETURN picsearch._related(s, head, more);
    ELSIF picsearch._fraction(cutoff) IS NULL THEN
        PERFORM picsearch._refuse(format(
            'cutoff must be auto, close, related, silhouette, none or a number from 0 to 1, not %L.',
            left(cutoff, 40)));
    END IF;
    RETURN picsearch._fraction(cutoff);
END $$;
