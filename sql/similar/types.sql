-- The row types of similar/.

-- What other pictures are compared with, and how: see _subject.
CREATE TYPE picsearch.subject AS (
    picture integer,  -- null if it is not stored
    unwanted boolean,  -- whether it is a counter-example
    mode text,  -- `by`, narrowed to what the examples have; null if they have nothing to compare
    signature text,
    metric text,
    keyword text,  -- what was searched for, when re-ranking
    run integer,
    top integer,  -- the length of the run's lists
    pictures integer,  -- in the run
    nearest double precision,  -- these three are the run's statistics
    scenes boolean,
    smoothing double precision,
    stored boolean,  -- whether the run has the lists that the mode needs
    neighbours integer[],  -- their pictures
    tag_scores real[],  -- and those scores by tags that still hold
    last_score real,  -- of the list by tags
    tags text[],  -- folded; a null is a tag that no picture has
    terms integer[],  -- sorted, with their weights: see _with_weights
    weights double precision[],
    look picsearch.look,
    space text,  -- these three are the look's
    version integer,
    code bit(512),
    hash16 bit(16),
    descriptor real[]
);
