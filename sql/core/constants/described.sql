-- The constants of search by description. A level is 0 for an unrelated word, and 1 for one that a picture clearly
-- shows: the run measures both for the model, so these hold for any.

-- The nearest pictures that a list's end is set from, and the least that are asked for at once.
CREATE OR REPLACE FUNCTION picsearch._described_head() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 50;

-- Of those that are clear, the best few stand for what a match scores.
CREATE OR REPLACE FUNCTION picsearch._described_best() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 5;

-- A list ends this far along the way from the query's mean level to theirs. F1 on labelled things is highest at 0.5.
CREATE OR REPLACE FUNCTION picsearch._described_share(cutoff text) RETURNS double precision LANGUAGE sql IMMUTABLE
RETURN CASE cutoff WHEN 'close' THEN 0.8 ELSE 0.52 END;

-- A description's best picture lies this far above its mean level, at the least. Nine names in ten stay below.
CREATE OR REPLACE FUNCTION picsearch._least_contrast() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 1.05;

-- From this level on, a picture more likely shows an excluded word than not.
CREATE OR REPLACE FUNCTION picsearch._likely_level() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.75;

-- What a literal match adds to a level. More would put wrongly tagged pictures before those that show the thing.
CREATE OR REPLACE FUNCTION picsearch._literal_lift() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.15;

-- And this much of its literal score, which orders the matches that the model cannot tell apart.
CREATE OR REPLACE FUNCTION picsearch._literal_order() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.02;

-- What it adds if the query is the picture's whole title: more than any level.
CREATE OR REPLACE FUNCTION picsearch._title_lift() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 2;

-- The slope of the logistic curve from levels to scores: 0.05 for an unrelated word, and 0.5 for a clear one.
CREATE OR REPLACE FUNCTION picsearch._level_slope() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 3;

-- The pictures of a thing that are tested against a broad filter, to estimate how many pass.
CREATE OR REPLACE FUNCTION picsearch._shown_sample() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 200;

-- The pictures that show a query and are re-ranked by an example, at the most.
CREATE OR REPLACE FUNCTION picsearch._most_described() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 2000;
