-- Refusing a call.

CREATE OR REPLACE FUNCTION picsearch._refuse(message text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE invalid_parameter_value USING MESSAGE = message;
END $$;

CREATE OR REPLACE FUNCTION picsearch._not_found(key text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE no_data_found USING MESSAGE =
        format('No picture has the key %s. Check the key, or index the picture first.', to_json(left(key, 200)));
END $$;

-- Every call from Python starts with this, so that a library never reads a schema that it does not know.
-- Being volatile, it sees an upgrade that it has waited for.
CREATE OR REPLACE FUNCTION picsearch._require(revision text) RETURNS void
LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    installed CONSTANT text := (SELECT version_num FROM picsearch.alembic_version);
BEGIN
    IF installed <> revision THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = CASE WHEN installed > revision
            THEN format('This picsearch library (%s) is older than the schema (%s). Upgrade the library.',
                        revision, installed)
            ELSE format('The schema (%s) is older than this library (%s). Run `picsearch db upgrade`.',
                        installed, revision) END;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION picsearch._check_choice(name text, value text, VARIADIC choices text[]) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value = ANY (choices) THEN true ELSE picsearch._refuse(
        format('%s must be one of %s, not %L.', name, array_to_string(choices, ', '), left(value, 40))) END
$$;

CREATE OR REPLACE FUNCTION picsearch._check_limit(max_hits integer) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN max_hits BETWEEN 1 AND picsearch._max_hits() THEN true ELSE picsearch._refuse(format(
        'The limit must be from 1 to %s, not %s. Use the cursor for more.', picsearch._max_hits(), max_hits)) END
$$;
