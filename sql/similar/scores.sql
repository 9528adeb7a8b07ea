-- The scores of some pictures. Every list takes them from here, so a picture has one score on every page.

-- A score by tags that was worked out now. The run rounds otherwise, which must not split a tie at the end of its list.
CREATE OR REPLACE FUNCTION picsearch._tied(score double precision, last_score real) RETURNS real
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE WHEN abs(score - last_score) < picsearch._float_error() THEN last_score ELSE score END;
END $$;

-- By tags, for each id: the stored score where one holds. It is null for a picture without tags.
CREATE OR REPLACE FUNCTION picsearch._tag_scores(s picsearch.subject, ids integer[]) RETURNS real[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    known CONSTANT real[] := ARRAY(SELECT s.tag_scores[array_position(s.neighbours, id)] FROM unnest(ids) id);
BEGIN
    IF 0 < ALL (known) THEN
        RETURN known;
    ELSIF array_position(known, NULL) IS NOT NULL THEN
        s := picsearch._with_weights(s);
    END IF;
    RETURN ARRAY(
        SELECT CASE WHEN given.score > 0 THEN given.score ELSE (
            SELECT coalesce(given.score, (
                SELECT picsearch._tied(t.score, s.last_score) FROM picsearch._tag_score(s, p.id, p.terms) t))
            FROM picsearch.pictures p WHERE p.id = given.id AND cardinality(p.terms) > 0) END
        FROM (SELECT unnest(ids), unnest(known)) given (id, score));
END $$;

-- For each id, its similarity to one subject, or null if the two have nothing to compare.
CREATE OR REPLACE FUNCTION picsearch._scores(s picsearch.subject, ids integer[]) RETURNS double precision[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    by_tags CONSTANT double precision[] := CASE WHEN s.mode <> 'look' THEN picsearch._tag_scores(s, ids) END;
BEGIN
    RETURN CASE WHEN s.mode = 'tags' THEN by_tags
                WHEN s.mode = 'both' AND s.signature = 'code' AND s.keyword IS NOT NULL
                    THEN picsearch._with_neighbourhoods(s, ids, picsearch._fused(s, ids, by_tags))
                ELSE picsearch._fused(s, ids, by_tags) END;
END $$;

-- For each id, its score in a list: its similarity to the examples, less a part of that to the nearest counter-example.
CREATE OR REPLACE FUNCTION picsearch._list_scores(subjects picsearch.subject[], ids integer[])
RETURNS double precision[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    chance double precision;
BEGIN
    IF cardinality(subjects) = 1 THEN
        RETURN picsearch._scores(subjects[1], ids);
    END IF;
    chance := CASE (subjects[1]).mode WHEN 'look' THEN (picsearch._look_scale(subjects[1])).chance ELSE 0 END;
    RETURN ARRAY(
        SELECT mean + picsearch._nearest_share() * (best - mean)
               - picsearch._unlike_weight() * greatest(worst - chance, 0)
        FROM (
            SELECT place, avg(coalesce(score, chance)) FILTER (WHERE NOT s.unwanted) AS mean,
                   max(score) FILTER (WHERE NOT s.unwanted) AS best, max(score) FILTER (WHERE s.unwanted) AS worst
            FROM unnest(subjects) s, unnest(picsearch._scores(s, ids)) WITH ORDINALITY _ (score, place)
            GROUP BY place) each
        ORDER BY place);
END $$;

-- Some distinct pictures with their scores, best first, but for the subjects themselves. Their keys are not looked up.
CREATE OR REPLACE FUNCTION picsearch._scored(subjects picsearch.subject[], ids integer[], zeros boolean DEFAULT false)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    mode CONSTANT text := (subjects[1]).mode;
    scores double precision[];
BEGIN
    FOR n IN 1..cardinality(subjects) LOOP
        ids := array_remove(ids, (subjects[n]).picture);
    END LOOP;
    scores := picsearch._list_scores(subjects, ids);
    RETURN ARRAY(
        SELECT (id, NULL, score, mode, NULL)::picsearch.ranked
        FROM (SELECT unnest(ids) AS id, picsearch._rounded(unnest(scores)) AS score) each
        WHERE zeros OR score > 0 ORDER BY score DESC);
END $$;

-- The best of some scored pictures that reach a threshold and come after a cursor. Only their keys are looked up.
CREATE OR REPLACE FUNCTION picsearch._best(
    scored picsearch.ranked[], threshold double precision, after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (r.picture, p.key, r.score, r.reason, NULL)::picsearch.ranked
        FROM (SELECT * FROM unnest(scored) WHERE (score < threshold OR score > after.score) IS NOT TRUE
              ORDER BY score DESC) r,
             LATERAL (SELECT coalesce(r.key, (SELECT key FROM picsearch.pictures WHERE id = r.picture))
                      OFFSET 0) p (key)
        WHERE p.key IS NOT NULL AND picsearch._is_after(r.score, p.key, after)
        ORDER BY r.score DESC, p.key COLLATE "C" LIMIT wanted);
END $$;
