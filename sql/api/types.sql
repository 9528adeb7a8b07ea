-- The row types of api/.

-- What a list is to hold, whatever the page. The fields are the public functions' parameters.
CREATE TYPE picsearch.request AS (
    kind text,  -- search, similar or browse
    query text, expand boolean,
    likes text[], unlike text[], tags text[], look jsonb,
    by_what text, signature text, metric text, cutoff text,
    filter jsonb, sort text, collapse text, encoded jsonb
);

-- A hit, with what its search made of the query.
CREATE TYPE picsearch.listed AS (
    key text, score double precision, title text, attributes jsonb, reason text, via text[],
    threshold double precision, cursor text, corrected text, dropped text[], unknown text[]
);
