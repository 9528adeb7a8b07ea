-- The runs: their history, the state of the live one, and the way back.

CREATE OR REPLACE VIEW picsearch.runs AS
SELECT id, CASE WHEN is_interrupted THEN 'failed' ELSE state END AS state, started, finished, settings, counts, seconds,
       CASE WHEN is_interrupted THEN 'It was interrupted.' ELSE error END AS error, statistics -> 'stages' AS stages
FROM picsearch.run_log, picsearch._is_interrupted(state) is_interrupted;
COMMENT ON VIEW picsearch.runs IS
    'Each recompute: its state (running, live, previous, retired or failed), settings, counts and timings';

CREATE OR REPLACE FUNCTION picsearch.rollback() RETURNS SETOF picsearch.runs
LANGUAGE sql AS $$
    SELECT picsearch._rollback();
    SELECT * FROM picsearch.runs WHERE state = 'live';
$$;
COMMENT ON FUNCTION picsearch.rollback IS 'Makes the previous run live again';

-- With a filter, the runs' counts and failures are left out: they tell of all pictures.
CREATE OR REPLACE FUNCTION picsearch.status(filter jsonb DEFAULT NULL)
RETURNS TABLE (pictures bigint, model text, run jsonb, age double precision, changes jsonb, last_failure jsonb,
               unembedded bigint)
LANGUAGE sql STABLE AS $$
    SELECT picsearch._count_passing(predicate), picsearch._setting('model'),
           (SELECT to_jsonb(r) || CASE WHEN predicate IS NULL THEN '{}' ELSE '{"counts": {}}' END::jsonb
            FROM picsearch.runs r WHERE state = 'live'),
           (SELECT extract(epoch FROM clock_timestamp() - coalesce(confirmed, finished))
            FROM picsearch.run_log WHERE state = 'live'),
           picsearch._pending(predicate),
           (SELECT to_jsonb(r) FROM picsearch.runs r WHERE state = 'failed' AND predicate IS NULL
            ORDER BY id DESC LIMIT 1),
           (SELECT count(*) FROM picsearch._unembedded() i, picsearch._passing(i.picture, predicate))
    FROM (SELECT picsearch._compile_filter(filter) OFFSET 0) _ (predicate)
$$;
COMMENT ON FUNCTION picsearch.status(jsonb) IS
    'The live run and its age in seconds, what has changed since, the last failure, and the pictures yet to embed';
