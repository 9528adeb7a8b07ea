-- The runs: their history, the state of the live one, and the way back.

CREATE OR REPLACE VIEW picsearch.runs AS
SELECT id, state, started, finished, settings, counts, seconds, error, statistics -> 'stages' AS stages
FROM picsearch.run_log;
COMMENT ON VIEW picsearch.runs IS
    'Each recompute: its state (running, live, previous, retired or failed), settings, counts and timings';

CREATE OR REPLACE FUNCTION picsearch.rollback() RETURNS SETOF picsearch.runs
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM picsearch._lock_runs();
    IF NOT EXISTS (SELECT FROM picsearch.run_log WHERE state = 'previous') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE =
            'There is no previous run to go back to. Recompute instead.';
    END IF;
    UPDATE picsearch.changes SET run = NULL WHERE run = (SELECT picsearch._live());
    UPDATE picsearch.run_log SET state = 'retired' WHERE state = 'live';
    UPDATE picsearch.run_log SET state = 'live' WHERE state = 'previous';
    RETURN QUERY SELECT * FROM picsearch.runs WHERE state = 'live';
END $$;
COMMENT ON FUNCTION picsearch.rollback IS 'Makes the previous run live again';

-- A killed run cannot record its own end, but its lock is gone. A replica sees no such locks.
CREATE OR REPLACE FUNCTION picsearch._last_failure() RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(r) || jsonb_build_object('state', 'failed', 'error', coalesce(error, 'It was interrupted.'))
    FROM picsearch.runs r
    WHERE state = 'failed' OR state = 'running' AND NOT pg_is_in_recovery() AND NOT EXISTS (
        SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
        WHERE d.datname = current_database() AND l.locktype = 'advisory'
            AND l.classid::bigint << 32 | l.objid::bigint = 7091630002)
    ORDER BY id DESC LIMIT 1
$$;

CREATE OR REPLACE FUNCTION picsearch.status()
RETURNS TABLE (pictures bigint, model text, run jsonb, age double precision, changes jsonb, last_failure jsonb)
LANGUAGE sql STABLE AS $$
    SELECT picsearch._count_pictures(), picsearch._setting('model'),
        (SELECT to_jsonb(r) FROM picsearch.runs r WHERE state = 'live'),
        (SELECT extract(epoch FROM clock_timestamp() - coalesce(confirmed, finished))
         FROM picsearch.run_log WHERE state = 'live'),
        (SELECT coalesce(jsonb_object_agg(kind, count), '{}')
         FROM (SELECT kind, count(DISTINCT picture) FROM picsearch.changes WHERE run IS NULL GROUP BY kind) pending),
        picsearch._last_failure()
$$;
COMMENT ON FUNCTION picsearch.status IS
    'The live run and its age in seconds, what has changed since, and the last failure';
