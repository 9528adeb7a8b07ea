-- The row types of search/.

-- One way for a word or phrase of a query to match: see _parse.
CREATE TYPE picsearch.word_match AS (
    clause integer,  -- every clause must match, by any of its words; clause 0 must not
    word text COLLATE "C",  -- folded
    pictures integer,  -- about how many have the word
    idf double precision,
    level integer,  -- how good a match this is: see _field
    terms integer[],
    phrase text  -- if set, the terms only stand for one of its words, and the picture's text must hold it all
);

-- What leads to one clause of a query: see _expansion_evidence.
CREATE TYPE picsearch.clue AS (
    clause integer,
    hyponyms integer[],  -- terms that meet it as well as its own do
    terms integer[],  -- sorted, with their weights: those that only hint at it
    weights double precision[],
    alike integer[],  -- pictures that look as if they met it, untagged first, with their weights
    votes double precision[],
    vague boolean  -- its hints are all hypernyms
);
