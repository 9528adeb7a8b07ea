-- The row types of similar/.

-- What other pictures are compared with, and how: see _subject.
CREATE TYPE picsearch.subject AS (
    picture integer,  -- null if it is not stored
    mode text,  -- `by`, narrowed to what the subject has; null if it has nothing to compare
    signature text,
    metric text,
    keyword text,  -- what was searched for, when re-ranking
    run integer,
    tags text[],  -- folded
    terms integer[],  -- sorted, with their weights: see _with_weights
    weights double precision[],
    space text,
    version integer,
    code bit(512),
    hash16 bit(16),
    descriptor real[]
);
