-- A page of a list of similar pictures, cut at its threshold.

CREATE OR REPLACE FUNCTION picsearch._similar_hits(
    subjects picsearch.subject[], among integer[], predicate picsearch.predicate,
    cutoff text, after picsearch.ranked, wanted integer)
RETURNS SETOF picsearch.hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    s CONSTANT picsearch.subject := subjects[1];
    head record;
    threshold double precision;
    page picsearch.ranked[];
BEGIN
    IF among IS NULL AND predicate IS NOT NULL THEN
        among := picsearch._passing_ids(predicate);
    END IF;
    IF among IS NULL AND s.pictures <= picsearch._small_collection() AND (s.mode = 'both' OR cardinality(subjects) > 1)
        AND NOT EXISTS (SELECT FROM picsearch.pictures OFFSET picsearch._small_collection()) THEN
        among := picsearch._all_passing(predicate);
    END IF;
    IF among IS NOT NULL THEN
        predicate := NULL;
    END IF;
    IF s.keyword IS NOT NULL AND s.mode <> 'look' AND coalesce(cutoff, 'none') = 'none' THEN
        -- Every match is due, and a shortlist could miss one.
        page := picsearch._best(picsearch._scored(subjects, among, true), NULL, after, wanted);
        RETURN QUERY SELECT * FROM picsearch._hits(page, NULL);
        RETURN;
    END IF;
    head := picsearch._head(subjects, among, predicate);
    IF starts_with(cutoff, 'silhouette') THEN
        threshold := picsearch._silhouette_threshold(cutoff, s, picsearch._places(
            subjects, among, predicate, head.stretch, head.more, NULL, NULL,
            (picsearch._silhouette_options(cutoff, s)).candidates));
    ELSE
        threshold := picsearch._threshold(cutoff, s, head.scored, head.more);
    END IF;
    page := picsearch._places(subjects, among, predicate, head.stretch, head.more, threshold, after, wanted);
    RETURN QUERY SELECT * FROM picsearch._hits(page, threshold);
END $$;
