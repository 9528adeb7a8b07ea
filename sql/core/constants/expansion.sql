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

-- The classes that senses are chosen from. As in picsearch/visual/classes.py.
CREATE OR REPLACE FUNCTION picsearch._most_classes() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 20;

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

-- The hierarchies that are read for the words around a keyword, however many its pictures have.
CREATE OR REPLACE FUNCTION picsearch._most_paths() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 5000;

-- A broader word scores this share of a narrower one.
CREATE OR REPLACE FUNCTION picsearch._hypernym_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.5;

-- The weight of a hypernym as evidence: few dogs are poodles.
CREATE OR REPLACE FUNCTION picsearch._hypernym_weight() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.02;

-- Evidence that counts as none. As in picsearch/graph/chances.py.
CREATE OR REPLACE FUNCTION picsearch._faint() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.01;

-- The usual coefficients, for a run that has fitted none. Its scores, shares of the best, serve as weights.
CREATE OR REPLACE FUNCTION picsearch._unfitted_model() RETURNS double precision[] LANGUAGE sql IMMUTABLE
RETURN '{-0.2, 1.7, -1, 4}'::double precision[];

-- The least chance of a hit, where the run has fitted none. As in picsearch/graph/chances.py.
CREATE OR REPLACE FUNCTION picsearch._least_chance() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.08;

-- A chance is multiplied by this, so that every expansion scores below every match.
CREATE OR REPLACE FUNCTION picsearch._expansion_scale() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 1 / 32.0;

-- A longer query is not expanded: it is a pasted title or a program's list, and each word is work for each candidate.
CREATE OR REPLACE FUNCTION picsearch._most_expanded_words() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 10;

-- The candidates that are scored. Few pictures deserve several keywords at once.
CREATE OR REPLACE FUNCTION picsearch._expansion_depth(alone boolean) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN CASE WHEN alone THEN 1000 ELSE 50 END;

-- The postings that are read to find them. Above a cutoff, a keyword leads to about as many pictures as have it.
CREATE OR REPLACE FUNCTION picsearch._expansion_budget(depth integer, pictures integer, cut boolean) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN 30 * CASE WHEN cut THEN least(depth, 5 + 2 * pictures) ELSE depth END;

-- Scoring a picture takes as long as reading this many postings.
CREATE OR REPLACE FUNCTION picsearch._postings_a_picture() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 10;

-- A candidate needs this share of the cutoff from the postings that were read, since the others may add to it.
CREATE OR REPLACE FUNCTION picsearch._unread_margin() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.5;

-- The tags that `via` names.
CREATE OR REPLACE FUNCTION picsearch._most_leads() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 5;
