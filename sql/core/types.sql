-- The row types of core/.

-- A picture on its way in.
CREATE TYPE picsearch.incoming AS (
    key text COLLATE "C", tags text[], title text, description text, attributes jsonb, hierarchies jsonb
);

CREATE TYPE picsearch.ranked AS (
    picture integer, key text COLLATE "C", score double precision, reason text, via text[]
);

CREATE TYPE picsearch.hit AS (
    key text, score double precision, title text, attributes jsonb, reason text, via text[],
    threshold double precision, cursor text
);

-- A filter, compiled: see _compile_filter. It is null if every picture passes.
CREATE TYPE picsearch.predicate AS (path jsonpath, within jsonpath);
