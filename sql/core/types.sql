-- The row types of core/.

CREATE TYPE picsearch.ranked AS (
    picture integer, key text COLLATE "C", score double precision, reason text, via text[]
);

CREATE TYPE picsearch.hit AS (
    key text, score double precision, title text, attributes jsonb, reason text, via text[],
    threshold double precision, cursor text
);

-- A part of a filter. A cover is a JSON list of index ranges, which together hold every picture that passes.
CREATE TYPE picsearch.condition AS (
    test text,  -- a JSON path predicate on a picture's attributes and measures
    covers jsonb,
    exact boolean,  -- a picture that is in all the covers needs no test
    size integer  -- the conditions in it
);

-- A whole filter: see _compile_filter. It is null if every picture passes, and otherwise has no null in it.
CREATE TYPE picsearch.predicate AS (
    test jsonpath,
    within text,  -- the test of its $within, or empty
    reads_terms boolean,  -- the test needs the picture's key and tags too
    covers jsonb,
    exact boolean
);

-- A vector to search by: see _as_look.
CREATE TYPE picsearch.look AS (
    space text COLLATE "C",
    version integer,
    code bit(512),
    high_bits bit(512),  -- these two only of a far query, which is unlike any picture: see _code_distance
    low_bits bit(512),
    planes bit varying,  -- only of an embedding
    width integer,  -- of a plane
    scale double precision,
    shift double precision,
    chance double precision  -- the mean cosine of two pictures
);

CREATE TYPE picsearch.scored AS (picture integer, score double precision);

-- What a run knows of a picture-and-text model: its space, and the scores of an unrelated and of a clearly shown word.
CREATE TYPE picsearch.reading AS (
    run integer, space text COLLATE "C", version integer, usual double precision, clear double precision
);
