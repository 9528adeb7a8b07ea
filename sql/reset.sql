-- An upgrade replaces functions and views in place, so that a host's views and grants survive. Where a type or a
-- function's result has changed, it first runs this, which drops the private functions and the row types.
DO $$
DECLARE
    private regprocedure;
    row_types CONSTANT text := (SELECT string_agg('picsearch.' || quote_ident(relname), ', ') FROM pg_class
                                WHERE relnamespace = 'picsearch'::regnamespace AND relkind = 'c');
BEGIN
    FOR private IN
        SELECT oid FROM pg_proc WHERE pronamespace = 'picsearch'::regnamespace AND starts_with(proname, '_')
            AND proname <> '_require'  -- calls are waiting in it
            AND NOT EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND refobjid = pg_proc.oid)
    LOOP
        EXECUTE 'DROP FUNCTION ' || private;
    END LOOP;
    IF row_types IS NOT NULL THEN
        EXECUTE 'DROP TYPE ' || row_types;
    END IF;
END $$;
