-- How lists of similar pictures are built.

-- The examples that one call may give, and as many counter-examples. Each is compared with the candidates of all.
CREATE OR REPLACE FUNCTION picsearch._most_examples() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 20;

-- The part of a score that comes from the nearest example, the rest being the mean over all. By the mean alone,
-- nothing is like ten unrelated favourites.
CREATE OR REPLACE FUNCTION picsearch._nearest_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.25;

-- What the nearest counter-example takes off a score, for each unit of similarity. More also pushes down the pictures
-- that are rightly like both.
CREATE OR REPLACE FUNCTION picsearch._unlike_weight() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.5;

-- The places that a cutoff reads, and the length of a list's head before the first run.
CREATE OR REPLACE FUNCTION picsearch._head_places() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 50;

-- Each stretch of a list is so many times as long as the one before, so all together cost little more than the last.
CREATE OR REPLACE FUNCTION picsearch._stretch_growth() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 4;

-- So many matches, or pictures that pass, are all scored. It costs about as much as a shortlist, which can miss some.
CREATE OR REPLACE FUNCTION picsearch._all_scored() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 2000;

-- The same for a whole collection, where the choice is a stored list: the best by both need not be in either.
CREATE OR REPLACE FUNCTION picsearch._small_collection() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 500;

-- Up to so many writes since the run, each written picture is scored for every stored list. More wait for the next run.
CREATE OR REPLACE FUNCTION picsearch._recent_writes() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 32;

-- A stored list serves while this share of its pictures are unchanged and pass, and of the collection was in the run.
CREATE OR REPLACE FUNCTION picsearch._stored_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.6;

-- A shortlist's order is rough, so it holds this many more pictures than are wanted.
CREATE OR REPLACE FUNCTION picsearch._shortlist_margin() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 350;

-- The postings that a shortlist reads.
CREATE OR REPLACE FUNCTION picsearch._shortlist_budget(wanted integer) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN 100000 + 100 * wanted;
