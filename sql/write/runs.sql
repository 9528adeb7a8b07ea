-- The life of a run: running, then live, previous and retired; or failed.

-- The second key of a recompute's advisory lock. The first is its collection's schema.
CREATE OR REPLACE FUNCTION picsearch._run_lock() RETURNS integer LANGUAGE sql IMMUTABLE RETURN hashtext('recompute');

-- Takes the lock that a recompute holds. It lasts for the transaction, so it works through PgBouncer.
CREATE OR REPLACE FUNCTION picsearch._lock_runs() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock('picsearch'::regnamespace::oid::integer, picsearch._run_lock()) THEN
        RAISE object_in_use USING MESSAGE = 'Another recompute is running. Try again when it has ended.';
    END IF;
END $$;

-- A killed run cannot record its own end, but its lock is gone. A replica sees no such locks.
CREATE OR REPLACE FUNCTION picsearch._is_interrupted(state text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT state = 'running' AND NOT pg_is_in_recovery() AND NOT EXISTS (
        SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
        WHERE d.datname = current_database() AND l.locktype = 'advisory'
            AND (l.classid, l.objid) = ('picsearch'::regnamespace, picsearch._run_lock()::oid))
$$;

-- The live run, if another would give the same: the settings, the collection and the installed SQL are as they were.
CREATE OR REPLACE FUNCTION picsearch._confirm_run(wanted jsonb, forced boolean) RETURNS integer
LANGUAGE sql AS $$
    SELECT picsearch._lock_runs();
    UPDATE picsearch.run_log SET state = 'failed', error = 'It was interrupted.' WHERE state = 'running';
    UPDATE picsearch.run_log SET confirmed = clock_timestamp()
    WHERE state = 'live' AND NOT forced AND settings = wanted AND statistics ->> 'sql' = picsearch._setting('sql')
        AND NOT EXISTS (SELECT FROM picsearch.changes WHERE run IS NULL)
    RETURNING id;
$$;

-- Gives up the way back, so that the next run can take its space.
CREATE OR REPLACE FUNCTION picsearch._retire_runs() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    logged CONSTANT integer := 100;  -- runs: a season of nights
BEGIN
    PERFORM picsearch._lock_runs();
    UPDATE picsearch.run_log SET state = 'retired' WHERE state = 'previous';
    DELETE FROM picsearch.changes WHERE run IS NOT NULL;
    DELETE FROM picsearch.run_log WHERE state <> 'live' AND id <= (SELECT max(id) - logged + 1 FROM picsearch.run_log);
    DELETE FROM picsearch.different d WHERE (SELECT count(*) FROM picsearch.pictures WHERE key IN (d.key, d.other)) < 2;
END $$;

CREATE OR REPLACE FUNCTION picsearch._begin_run(wanted jsonb) RETURNS integer
LANGUAGE sql AS $$
    INSERT INTO picsearch.run_log (state, started, settings) VALUES ('running', clock_timestamp(), wanted) RETURNING id
$$;

CREATE OR REPLACE FUNCTION picsearch._rollback() RETURNS void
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
END $$;

-- The pictures written since the live run, by kind of change. Each counts once, for its greatest.
CREATE OR REPLACE FUNCTION picsearch._pending(predicate picsearch.predicate) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_object_agg(kind, count), '{}') FROM (
        SELECT kind, count(*) FROM (
            SELECT DISTINCT ON (picture) picture, kind FROM picsearch.changes WHERE run IS NULL
            ORDER BY picture, array_position('{removed, added, tags, look, text}', kind)) greatest
        WHERE EXISTS (SELECT FROM picsearch._passing(picture, predicate)) GROUP BY kind) counted
$$;

-- Makes a run live, and marks the changes that it saw. A watermark would miss those that committed late.
CREATE OR REPLACE FUNCTION picsearch._publish(published integer, seen bigint[], facts jsonb) RETURNS void
LANGUAGE sql SET enable_nestloop = off AS $$
    UPDATE picsearch.changes SET run = published WHERE run IS NULL AND id IN (SELECT unnest(seen));
    UPDATE picsearch.run_log SET state = 'retired' WHERE state = 'previous';
    UPDATE picsearch.run_log SET state = 'previous' WHERE state = 'live';
    UPDATE picsearch.run_log
    SET state = 'live', finished = clock_timestamp(), error = NULL, counts = facts -> 'counts',
        seconds = facts -> 'seconds',
        statistics = (facts -> 'statistics') || jsonb_build_object('sql', picsearch._setting('sql'))
    WHERE id = published;
$$;
