-- Reference classes, which senses and semantic signatures share.

-- The cosine of a code with a class's prototype, both taken as vectors of 1 and -1.
CREATE OR REPLACE FUNCTION picsearch._class_score(code bit, prototype bit) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT 1 - 2 * bit_count(code # prototype)::double precision / length(code)
$$;
