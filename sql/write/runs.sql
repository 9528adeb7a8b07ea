-- The life of a run: running, then live, previous and retired; or failed.

-- Takes the lock that a recompute holds. It lasts for the transaction, so it works through PgBouncer.
CREATE OR REPLACE FUNCTION picsearch._lock_runs() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(7091630002) THEN
        RAISE object_in_use USING MESSAGE = 'Another recompute is running. Try again when it has ended.';
    END IF;
END $$;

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

-- Gives up the way back, so that the next run can take its space. The log keeps a hundred runs.
CREATE OR REPLACE FUNCTION picsearch._retire_runs() RETURNS void
LANGUAGE sql AS $$
    SELECT picsearch._lock_runs();
    UPDATE picsearch.run_log SET state = 'retired' WHERE state = 'previous';
    DELETE FROM picsearch.changes WHERE run IS NOT NULL;
    DELETE FROM picsearch.run_log WHERE state <> 'live' AND id <= (SELECT max(id) - 99 FROM picsearch.run_log);
$$;

CREATE OR REPLACE FUNCTION picsearch._begin_run(wanted jsonb) RETURNS integer
LANGUAGE sql AS $$
    INSERT INTO picsearch.run_log (state, started, settings) VALUES ('running', clock_timestamp(), wanted) RETURNING id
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
