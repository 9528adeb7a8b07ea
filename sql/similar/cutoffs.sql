-- Where a list of similar pictures ends. "close" and "related" read the first scores of the list, and two landmarks:
-- the least score that is `alike` at all, and the usual score of the `same` subject.

CREATE OR REPLACE FUNCTION picsearch._calibration(
    s picsearch.subject, statistics jsonb, OUT alike double precision, OUT same double precision)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    look CONSTANT record := picsearch._look_scale(s);
    -- Scores by tags depend on the method and the vocabulary, so the run measures their scale.
    nearest CONSTANT double precision := coalesce((statistics -> 'nearest')::double precision, 0.7);
BEGIN
    -- By both, to look alike is enough.
    alike := picsearch._fuse(
        s.mode, CASE s.mode WHEN 'tags' THEN 0.07 * nearest ELSE 0 END, look.alike, look.chance, look.alike);
    same := picsearch._fuse(s.mode, nearest, look.same, look.chance, look.alike);
END $$;

-- The same scene or subject: the pictures that stand out from the seventh, if the first stands out far enough.
-- No score counts as more than `same`, so a copy hides nothing; the crowd stays below it, so a long burst is found.
CREATE OR REPLACE FUNCTION picsearch._close(
    first double precision, seventh double precision, alike double precision, same double precision, embedded boolean)
RETURNS double precision LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    share CONSTANT double precision := 0.4;
    crowd CONSTANT double precision := least(greatest(seventh, alike), (alike + 3 * same) / 4);
    -- A model also scores other scenes high, if they show the same kind of thing.
    gate CONSTANT double precision := crowd + CASE WHEN embedded THEN 0.5 ELSE share END * (same - crowd);
BEGIN
    RETURN CASE WHEN first >= gate THEN crowd + share * (least(first, same) - crowd) ELSE gate END;
END $$;

-- The same theme: part of the way from `alike` to the mean of the first places. An empty place counts as `alike`.
CREATE OR REPLACE FUNCTION picsearch._related(head picsearch.ranked[], places integer, alike double precision)
RETURNS double precision LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN alike + 0.6 * (
        SELECT coalesce(sum(score - alike), 0) FROM unnest(head[:places]) WHERE score > alike) / places;
END $$;

-- The threshold for a cutoff, from the head of the subject's list: `among` the matches when re-ranking.
CREATE OR REPLACE FUNCTION picsearch._threshold(
    cutoff text, s picsearch.subject, among integer[], head picsearch.ranked[])
RETURNS double precision LANGUAGE plpgsql STABLE AS $$
DECLARE
    statistics jsonb;
    places integer;
    marks record;
    related double precision;
BEGIN
    IF cutoff IS NULL OR cutoff = 'none' THEN
        RETURN NULL;
    ELSIF starts_with(cutoff, 'silhouette') THEN
        RETURN picsearch._silhouette_threshold(cutoff, s, among, head);
    ELSIF cutoff NOT IN ('auto', 'close', 'related') THEN
        IF picsearch._fraction(cutoff) IS NULL THEN
            PERFORM picsearch._refuse(format(
                'cutoff must be auto, close, related, silhouette, none or a number from 0 to 1, not %L.',
                left(cutoff, 40)));
        END IF;
        RETURN picsearch._fraction(cutoff);
    END IF;

    SELECT r.statistics, (r.settings -> 'top')::integer INTO statistics, places
    FROM picsearch.run_log r WHERE id = s.run;
    marks := picsearch._calibration(s, statistics);
    IF cutoff = 'close'
        OR cutoff = 'auto' AND among IS NULL AND s.mode = 'look' AND statistics -> 'scenes' = 'true' THEN
        RETURN picsearch._close(head[1].score, head[7].score, marks.alike, marks.same, s.space <> 'features');
    END IF;
    related := picsearch._related(head, least(places, 50), marks.alike);
    IF cutoff = 'auto' AND among IS NOT NULL THEN
        -- Each match has the words that were asked for, so the best ten stay.
        RETURN least(related, head[least(cardinality(head), 10)].score);
    END IF;
    RETURN related;
END $$;
