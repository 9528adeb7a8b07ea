-- The constants of thesauri, related pictures and senses. See docs/internals/expansion.md.

-- The characters of a thesaurus's word. Two such words fit in a row of an index.
CREATE OR REPLACE FUNCTION picsearch._longest_noun() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 250;

-- The pairs that are followed from a tag upwards. WordNet's longest chain has 19, and the bound ends a circle.
CREATE OR REPLACE FUNCTION picsearch._longest_chain() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 30;

-- The pictures that a keyword needs to have senses, and that one sense needs. As in picsearch/visual/classes.py.
CREATE OR REPLACE FUNCTION picsearch._least_for_senses() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 10;
CREATE OR REPLACE FUNCTION picsearch._least_in_sense() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 3;

-- The pictures of a keyword that are looked at to tell its senses, or the words around it. More change little.
CREATE OR REPLACE FUNCTION picsearch._keyword_sample() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 1000;

-- The senses of a keyword, and the examples of a sense: a row of each on a page.
CREATE OR REPLACE FUNCTION picsearch._most_senses() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 8;

-- Two senses that share this much of their joint pictures are one.
CREATE OR REPLACE FUNCTION picsearch._same_sense() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.4;

-- The share of a sense's pictures that may be examples. The SVM drops the rest, too.
CREATE OR REPLACE FUNCTION picsearch._inlier_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.8;

-- The similar pictures that vote on a picture's missing tags. The second round is for when the first has nothing to
-- add, as in a series of untagged shots.
CREATE OR REPLACE FUNCTION picsearch._tag_voters() RETURNS integer[] LANGUAGE sql IMMUTABLE RETURN ARRAY[40, 300];

-- The power of a voter's score that is its vote, so that the nearest decide.
CREATE OR REPLACE FUNCTION picsearch._vote_sharpness() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 8;

-- The share of the votes below which a tag is no suggestion.
CREATE OR REPLACE FUNCTION picsearch._least_votes() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.01;
