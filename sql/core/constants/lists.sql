-- How lists of similar pictures are built.

-- The examples that one call may give, and as many counter-examples. Each is compared with the candidates of all.
CREATE OR REPLACE FUNCTION picsearch._most_examples() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 20;

-- The part of a score that comes from the nearest example, the rest being the mean over all. By the mean alone,
-- nothing is like ten unrelated favourites.
CREATE OR REPLACE FUNCTION picsearch._nearest_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.25;

-- What the nearest counter-example takes off a score, for each unit of similarity. More also pushes down the pictures
-- that are rightly like both.
CREATE OR REPLACE FUNCTION picsearch._unlike_weight() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.25;

-- Where nothing matches literally, so many of the related pictures are re-ranked: past any page that is read.
CREATE OR REPLACE FUNCTION picsearch._most_reranked() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 10000;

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

-- The share of two stored lists that makes a head by both. Further down, many of the best are in neither list.
CREATE OR REPLACE FUNCTION picsearch._fused_head_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.25;

-- The best by both, or for several subjects, need not be among the first for each. So many more are scored.
CREATE OR REPLACE FUNCTION picsearch._blend_margin() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 50;

-- The postings that a shortlist reads: enough for over 0.9 of the best 50. `among` some pictures, most are passed over.
CREATE OR REPLACE FUNCTION picsearch._shortlist_budget(wanted integer, among boolean) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN (16000 + 40 * wanted) * CASE WHEN among THEN 4 ELSE 1 END;

-- The first of them, which bring pictures in. More find no better ones, unless a filter thins them.
CREATE OR REPLACE FUNCTION picsearch._shortlist_entries(wanted integer, filtered boolean) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN (2000 + 20 * wanted) * CASE WHEN filtered THEN 1.5 ELSE 1 END;

-- A picture's norm grows about as this power of its number of tags.
CREATE OR REPLACE FUNCTION picsearch._size_power() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.4;

-- They are shared among so many terms at least, so that pictures with several common tags stand out.
CREATE OR REPLACE FUNCTION picsearch._least_terms() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 4;

-- Its order is rough, so it is longer than what is wanted. The pictures that pass a filter lie further apart.
CREATE OR REPLACE FUNCTION picsearch._shortlist_length(wanted integer, filtered boolean) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN wanted + wanted / 2 + CASE WHEN filtered THEN 75 ELSE 125 END;

-- Smoothing spreads a subject's weight over many common tags, so the same recall takes so many times more of all three.
CREATE OR REPLACE FUNCTION picsearch._shortlist_effort(smoothing double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE RETURN 1 + 1.75 * coalesce(smoothing, 0);

-- If all postings are read, the order is rough only for pictures written since the run.
CREATE OR REPLACE FUNCTION picsearch._exact_length(wanted integer) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN wanted + 15;

-- So many pictures are tested against a filter for each place. If fewer pass, listing all that do costs less.
CREATE OR REPLACE FUNCTION picsearch._tests_a_place() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 12;

-- The run sums in 32-bit floats, so its score of a pair differs by up to so much from one that is worked out in SQL.
CREATE OR REPLACE FUNCTION picsearch._float_error() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 2e-6;
