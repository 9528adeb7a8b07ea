-- Search by description: the pictures that show a query and those that match it literally, in one ranking.
-- See docs/internals/words.md.

-- A query's mean level over the collection. Its shift is its mean cosine, less that of two pictures.
CREATE OR REPLACE FUNCTION picsearch._mean_level(d picsearch.description) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT picsearch._level(picsearch._cosine_score((d.look).shift, (d.look).chance), d.reading)
$$;

-- The level at which a list ends, from its nearest pictures. Null if none of them clearly shows the query.
CREATE OR REPLACE FUNCTION picsearch._last_level(d picsearch.description, head picsearch.scored[], cutoff text)
RETURNS double precision LANGUAGE plpgsql STABLE AS $$
DECLARE
    m CONSTANT picsearch.reading := d.reading;
    mean CONSTANT double precision := picsearch._mean_level(d);
BEGIN
    RETURN (SELECT mean + picsearch._described_share(cutoff) * (picsearch._level(avg(score), m) - mean)
            FROM unnest(head[:picsearch._described_best()]) WHERE score >= m.clear);
END $$;

-- A literal match's level. It is never below the `last`, and one without an embedding counts as being there.
CREATE OR REPLACE FUNCTION picsearch._lifted(level double precision, last double precision, literal double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(coalesce(level, last) + picsearch._literal_lift(), last) + picsearch._literal_order() * literal
$$;

-- The pictures that only show the query, ranked: those of some nearest that neither match it nor are excluded.
CREATE OR REPLACE FUNCTION picsearch._showing_only(d picsearch.description, near picsearch.scored[], matches integer[])
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    m CONSTANT picsearch.reading := d.reading;
    excluded CONSTANT tsquery := (d.query).excluded;
    unwanted CONSTANT picsearch.look[] := d.unwanted;
BEGIN
    RETURN ARRAY(
        SELECT (n.picture, (SELECT key FROM picsearch.pictures WHERE id = n.picture),
                picsearch._level_score(picsearch._level(n.score, m)), 'model', NULL)::picsearch.ranked
        FROM unnest(near) n
        WHERE NOT picsearch._holds((SELECT matches[:]), n.picture)
            AND (excluded IS NULL OR NOT EXISTS (SELECT FROM picsearch._having(n.picture, excluded) OFFSET 0))
            AND NOT EXISTS (
                SELECT FROM unnest(unwanted) l, LATERAL (
                    SELECT score FROM picsearch._code_scores(l) WHERE picture = n.picture OFFSET 0) s
                WHERE picsearch._level(s.score, m) >= picsearch._likely_level() OFFSET 0));
END $$;

-- Some literal matches, ranked by what they show too.
CREATE OR REPLACE FUNCTION picsearch._matching(d picsearch.description, ids integer[], last double precision)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    m CONSTANT picsearch.reading := d.reading;
    l CONSTANT picsearch.look := d.look;
    titled CONSTANT double precision := picsearch._title_score(d.query);
BEGIN
    RETURN ARRAY(
        SELECT (r.picture, r.key, picsearch._level_score(picsearch._lifted(picsearch._level(s.score, m), last, r.score)
                    + CASE WHEN r.score >= titled THEN picsearch._title_lift() ELSE 0 END),
                NULL, NULL)::picsearch.ranked
        FROM unnest(picsearch._ranked_matches(d.query, ids)) r
        LEFT JOIN LATERAL (SELECT score FROM picsearch._code_scores(l) WHERE picture = r.picture OFFSET 0) s ON true);
END $$;

-- The matches whose place their nearness does not tell: those without an embedding, and those that are so titled.
CREATE OR REPLACE FUNCTION picsearch._unordered(d picsearch.description, matches integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    l CONSTANT picsearch.look := d.look;
    titled CONSTANT double precision := picsearch._title_score(d.query);
BEGIN
    RETURN ARRAY(
        SELECT id FROM unnest(matches) id WHERE NOT EXISTS (
            SELECT FROM picsearch.codes WHERE (picture, space, version) = (id, l.space, l.version) OFFSET 0)
        UNION ALL
        SELECT picture FROM unnest(picsearch._ranked_matches(d.query, CASE
            WHEN (picsearch._best_matches(d.query, NULL, NULL, NULL, 1))[1].score >= titled THEN matches END))
        WHERE score >= titled);
END $$;

-- Whether a query that has literal matches names them rather than describes: the model sees it in none of them, or a
-- little in every picture, as it does a person's name; or it is a whole title of several words.
CREATE OR REPLACE FUNCTION picsearch._names(
    d picsearch.description, predicate picsearch.predicate, best picsearch.scored, best_match picsearch.scored,
    last double precision)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NOT d.is_thing AND (picsearch._level(best_match.score, d.reading) < last
        OR picsearch._level(best.score, d.reading) - picsearch._mean_level(d) < picsearch._least_contrast()
        OR cardinality((d.query).tokens) > 1 AND picsearch._title_score(d.query)
            <= (picsearch._best_matches(d.query, predicate, picsearch._passing_ids(predicate), NULL, 1))[1].score);
END $$;

-- A page, and its least score. The hits are null where the model has nothing to add, and a keyword search must answer.
CREATE OR REPLACE FUNCTION picsearch._described_page(
    d picsearch.description, cutoff text, predicate picsearch.predicate, after picsearch.ranked, wanted integer,
    OUT hits picsearch.ranked[], OUT threshold double precision)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    l CONSTANT picsearch.look := d.look;
    m CONSTANT picsearch.reading := d.reading;
    fixed CONSTANT boolean := coalesce(cutoff, 'none') = 'none' OR picsearch._fraction(cutoff) IS NOT NULL;
    depth integer := picsearch._described_head();
    near picsearch.scored[];
    last double precision;
    matches integer[];
    near_matches picsearch.scored[];
    unordered integer[];
    unread double precision;  -- no picture that is still unread scores more
BEGIN
    IF l.code IS NULL THEN
        RETURN;
    END IF;
    near := picsearch._nearest(l, NULL, predicate, depth);
    last := picsearch._last_level(d, near, cutoff);
    IF last IS NULL AND NOT fixed THEN
        RETURN;
    END IF;
    last := coalesce(last, 1);
    matches := picsearch._all_matches((d.query).typed, predicate);
    near_matches := picsearch._nearest(l, matches, NULL, depth);
    IF NOT fixed AND matches <> '{}' AND picsearch._names(d, predicate, near[1], near_matches[1], last) THEN
        RETURN;
    END IF;
    threshold := CASE WHEN fixed THEN picsearch._fraction(cutoff) ELSE picsearch._level_score(last) END;
    unordered := CASE WHEN matches <> '{}' THEN picsearch._unordered(d, matches) END;
    LOOP
        unread := picsearch._level_score(greatest(
            CASE WHEN cardinality(near) >= depth THEN picsearch._level((near[depth]).score, m) END,
            CASE WHEN cardinality(near_matches) >= depth
                 THEN picsearch._lifted(picsearch._level((near_matches[depth]).score, m), last, 1) END, '-Infinity'));
        hits := picsearch._page(
            picsearch._showing_only(d, near, matches)
                || picsearch._matching(d, unordered || ARRAY(SELECT picture FROM unnest(near_matches)), last),
            threshold, after, wanted);
        EXIT WHEN (hits[wanted]).score > unread OR unread < threshold
            OR greatest(cardinality(near), cardinality(near_matches)) < depth;
        depth := picsearch._stretch_growth() * depth;
        near := picsearch._nearest(l, NULL, predicate, depth);
        near_matches := picsearch._nearest(l, matches, NULL, depth);
    END LOOP;
    hits := picsearch._page(
        ARRAY(SELECT r FROM unnest(hits) r WHERE r.reason IS NOT NULL)
            || picsearch._with_reasons(ARRAY(SELECT r FROM unnest(hits) r WHERE r.reason IS NULL), d.query),
        NULL, NULL, wanted);
END $$;
