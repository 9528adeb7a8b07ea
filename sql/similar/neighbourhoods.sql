-- Whether two pictures lie among the same pictures: see diffusion.py. It tells a keyword's senses apart.

-- A picture's code, unless its tags or its look have changed since the run.
CREATE OR REPLACE FUNCTION picsearch._neighbourhood(in_run integer, id integer) RETURNS TABLE (code bit)
LANGUAGE sql STABLE AS $$
    SELECT code FROM picsearch.neighbourhoods WHERE (run, picture) = (in_run, id)
        AND NOT EXISTS (SELECT FROM picsearch._writes(id) WHERE kind IN ('tags', 'look'))
$$;

-- The cosine of two codes as vectors of 1 and -1, or 0 if that is more.
CREATE OR REPLACE FUNCTION picsearch._agreement(a bit, b bit) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(1 - 2 * bit_count(a # b)::double precision / length(a), 0)
$$;

-- Some scores by both, each with a part from the neighbourhoods if both pictures have one.
CREATE OR REPLACE FUNCTION picsearch._with_neighbourhoods(s picsearch.subject, ids integer[], scores double precision[])
RETURNS double precision[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    own CONSTANT varbit := (SELECT code FROM picsearch._neighbourhood(s.run, s.picture));
BEGIN
    IF own IS NULL THEN
        RETURN scores;
    END IF;
    RETURN ARRAY(
        SELECT score + picsearch._neighbourhood_share() * coalesce(
            (SELECT picsearch._agreement(own, code) - score FROM picsearch._neighbourhood(s.run, id)), 0)
        FROM (SELECT unnest(ids), unnest(scores)) given (id, score));
END $$;
