-- ASTS, the automatic setting of a similarity threshold by the silhouette of the pictures that it keeps.

-- The options in a cutoff such as silhouette(lower=0.2, alpha=0.05). As numerics, steps add up exactly.
CREATE OR REPLACE FUNCTION picsearch._silhouette_options(
    cutoff text, s picsearch.subject,
    OUT lower numeric, OUT upper numeric, OUT alpha numeric, OUT beta numeric, OUT candidates integer)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    given jsonb := '{}';
    name text;
    value text;
BEGIN
    IF cutoff !~ '^silhouette\s*(\(\s*(\w+\s*=[^,=()]+(,\s*\w+\s*=[^,=()]+){0,4})?\))?\s*$' THEN
        PERFORM picsearch._refuse(format(
            'Write the cutoff as silhouette or like silhouette(lower=0.2, alpha=0.05), not %L.', left(cutoff, 80)));
    END IF;
    FOR name, value IN SELECT m[1], trim(m[2]) FROM regexp_matches(cutoff, '(\w+)\s*=([^,)]+)', 'g') m LOOP
        PERFORM picsearch._check_choice(
            'An option of silhouette', name, 'lower', 'upper', 'alpha', 'beta', 'candidates');
        IF given ? name THEN
            PERFORM picsearch._refuse(format('The silhouette''s %s is given twice. Leave one out.', name));
        ELSIF name = 'candidates' AND value !~ '^([2-9]|[1-9][0-9]{1,2}|1000)$' THEN
            PERFORM picsearch._refuse(
                format('The silhouette''s candidates must be from 2 to 1000, not %L.', left(value, 40)));
        ELSIF name <> 'candidates' AND picsearch._fraction(value) IS NULL THEN
            PERFORM picsearch._refuse(
                format('The silhouette''s %s must be from 0 to 1, not %L.', name, left(value, 40)));
        END IF;
        given := given || jsonb_build_object(name, coalesce(picsearch._fraction(value), value::numeric));
    END LOOP;
    given := picsearch._silhouette_defaults(s.mode = 'look' AND s.signature IN ('code', 'hash16')) || given;
    lower := given -> 'lower';
    upper := given -> 'upper';
    alpha := given -> 'alpha';
    beta := given -> 'beta';
    candidates := given -> 'candidates';
    IF NOT (0.0001 <= beta AND beta <= alpha AND alpha <= upper - lower) THEN
        PERFORM picsearch._refuse(format(
            'The silhouette needs 0.0001 <= beta <= alpha <= upper - lower, not beta=%s, alpha=%s, lower=%s, upper=%s.',
            beta, alpha, lower, upper));
    END IF;
END $$;

-- Every threshold that ASTS could try: each `start` in steps of alpha, and the steps of beta to either side of it.
-- It keeps the first `kept` candidates, whose mean silhouette is given unless one side of the split is empty.
CREATE OR REPLACE FUNCTION picsearch._silhouettes(
    s picsearch.subject, candidates picsearch.ranked[], lower numeric, upper numeric, alpha numeric, beta numeric)
RETURNS TABLE (start numeric, step integer, threshold double precision, silhouette double precision)
LANGUAGE sql STABLE AS $$
    WITH listed AS MATERIALIZED (
        SELECT array_agg(picture ORDER BY ordinality) AS ids, array_agg(-score ORDER BY ordinality) AS rising
        FROM unnest(candidates) WITH ORDINALITY
    ), tried AS MATERIALIZED (
        SELECT start, step, threshold, width_bucket(-threshold, rising) AS kept
        FROM listed, generate_series(lower, upper, alpha) start,
             generate_series(-div(alpha, beta)::integer, div(alpha, beta)::integer) step,
             CAST(start + step * beta AS double precision) threshold
        WHERE start + step * beta BETWEEN lower AND upper
    ), judged AS MATERIALIZED (
        SELECT kept, avg(coalesce((b - a) / nullif(greatest(a, b), 0), 0)) AS silhouette
        FROM listed, picsearch._distance_sums(s, ids, ARRAY(
                 SELECT DISTINCT kept FROM tried WHERE kept > 0 AND kept < cardinality(ids) ORDER BY kept)),
             LATERAL (SELECT inside / nullif(kept - 1, 0), outside / (cardinality(ids) - kept)) mean (a, b)
        GROUP BY kept)
    SELECT start, step, threshold, silhouette FROM tried LEFT JOIN judged USING (kept)
$$;

-- The best step of alpha, then the best of the two climbs from it. A climb ends where the silhouette gets worse.
CREATE OR REPLACE FUNCTION picsearch._silhouette_threshold(
    cutoff text, s picsearch.subject, candidates picsearch.ranked[])
RETURNS double precision LANGUAGE plpgsql STABLE AS $$
DECLARE
    o CONSTANT record := picsearch._silhouette_options(cutoff, s);
    least_score double precision;
BEGIN
    IF s.mode = 'look' THEN  -- a match without pixels scores 0, and has no distances
        candidates := ARRAY(SELECT c FROM unnest(candidates) c WHERE c.score > 0);
    END IF;
    least_score := candidates[cardinality(candidates)].score;
    RETURN coalesce((
        WITH tried AS MATERIALIZED (
            SELECT * FROM picsearch._silhouettes(s, candidates, o.lower, o.upper, o.alpha, o.beta)
        ), best AS (
            -- If no step of alpha splits the candidates, the climb starts just below them.
            SELECT start FROM tried WHERE step = 0 AND (silhouette IS NOT NULL OR threshold <= least_score)
            ORDER BY silhouette DESC NULLS LAST, CASE WHEN silhouette IS NULL THEN -start ELSE start END LIMIT 1
        ), sloped AS (
            SELECT step, threshold, silhouette, way, silhouette < lag(silhouette) OVER outwards AS worse
            FROM tried, unnest('{1, -1}'::integer[]) way
            WHERE start = coalesce((SELECT start FROM best), o.lower) AND way * step >= 0 AND silhouette IS NOT NULL
            WINDOW outwards AS (PARTITION BY way ORDER BY abs(step)))
        SELECT threshold FROM (
            SELECT *, bool_or(worse) OVER (PARTITION BY way ORDER BY abs(step)) AS ended FROM sloped) climbed
        WHERE ended IS NOT TRUE ORDER BY silhouette DESC, abs(step), way DESC LIMIT 1
    ), least(o.lower + o.beta * floor(greatest(least_score::numeric - o.lower, 0) / o.beta), o.upper));  -- no split
END $$;
