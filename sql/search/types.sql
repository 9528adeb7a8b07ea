-- The row types of search/.

-- A piece of a query: see _tokens.
CREATE TYPE picsearch.token AS (
    kind text,  -- word, stop, or, not, ( or )
    typed text,
    words text COLLATE "C",  -- folded. A phrase or a compound has several
    minus boolean,
    weight text,  -- of the field that it names, if it does
    quoted boolean,
    starred boolean,
    pattern text,  -- the tsquery that it stands for, with % where a field's weight goes
    clause integer,  -- 0 if it is excluded, and null if it need not match
    pictures integer,  -- these two are set only when a search is too narrow: see _with_use
    is_tag boolean
);

-- Words that are looked up for the tokens from one place to another. Place 0 is the whole query.
CREATE TYPE picsearch.span AS (
    first integer, last integer, words text COLLATE "C", share integer,
    is_phrase boolean,  -- its words match as they stand, and not only run together
    is_exact boolean  -- no other form of them matches
);

-- A lexeme that scores for the token at a place. Its impact is multiplied by the weight.
CREATE TYPE picsearch.form AS (place integer, lexeme text COLLATE "C", weight integer);

-- A parsed query.
CREATE TYPE picsearch.query AS (
    typed text,
    match tsquery,  -- null if it can find nothing
    excluded tsquery,
    clauses text[],  -- patterns, all of which must match
    tokens picsearch.token[],
    forms picsearch.form[],
    total integer,  -- the summed weight of the tokens that score
    reason text  -- how it was widened, or null
);

-- One clause of a query, as expansion takes it. With no words, it must match literally.
CREATE TYPE picsearch.keyword AS (words text[], query tsquery);

-- One way in which pictures that lack a keyword may still meet it: see _expansions. A keyword has one or more.
CREATE TYPE picsearch.expansion AS (
    place integer,  -- the keyword's, in the query
    query tsquery,  -- its literal match; null if it is the only keyword
    hyponyms integer[],  -- sorted terms, which meet it as well as its words do
    terms integer[],  -- sorted terms that predict it, with their weights
    weights double precision[],
    lookalikes integer[],  -- pictures that look as if they had it, with its share of their votes
    votes real[],
    cutoff double precision,  -- the least chance that counts
    pictures integer,  -- that had the tag at the last recompute
    hits integer[]  -- the pictures that reached the cutoff then, if the run stored them
);

-- A query as the model reads it: see _description.
CREATE TYPE picsearch.description AS (
    query picsearch.query,
    reading picsearch.reading,
    look picsearch.look,  -- null if the model has no part in it
    is_thing boolean,  -- whether it is one of the common things
    unwanted picsearch.look[]  -- the things that it excludes
);
