-- Where lists end, and how tags and look are fused. See docs/internals/cutoffs.md.

-- The usual score of a picture's nearest by tags, until a run has measured it.
CREATE OR REPLACE FUNCTION picsearch._usual_nearest() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.7;

-- Below this share of the usual nearest, two pictures share no more than a common tag.
CREATE OR REPLACE FUNCTION picsearch._alike_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.07;

-- "related" ends this far along the way from `alike` to the mean of the first places, where F1 on themes is highest.
CREATE OR REPLACE FUNCTION picsearch._related_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.6;

-- "close" ends this far along the way from the crowd to the best, where F1 on scenes is highest.
CREATE OR REPLACE FUNCTION picsearch._close_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.4;

-- The place that stands for the crowd: few scenes have more shots.
CREATE OR REPLACE FUNCTION picsearch._crowd_place() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 7;

-- The crowd counts as no further than this from `alike` to `same`, so that a longer burst is still found.
CREATE OR REPLACE FUNCTION picsearch._crowd_limit() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.75;

-- The matches that a re-ranking keeps however unlike they are: each has the words that were asked for.
CREATE OR REPLACE FUNCTION picsearch._matches_kept() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 10;

-- The score by tags that a look which is just `alike` is worth.
CREATE OR REPLACE FUNCTION picsearch._alike_lift() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 0.1;

-- A picture that lacks tags or pixels is taken to be this share as similar in them as in what it has.
CREATE OR REPLACE FUNCTION picsearch._missing_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 1 / 3.0;

-- The part of a look that comes from the built-in features beside an embedding.
CREATE OR REPLACE FUNCTION picsearch._features_share() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 1 / 3.0;

-- The part of a re-ranking's score that comes from the neighbourhoods: as much as from tags, and from look.
CREATE OR REPLACE FUNCTION picsearch._neighbourhood_share() RETURNS double precision LANGUAGE sql IMMUTABLE
RETURN 1 / 3.0;

-- The silhouette's default options. A distance between bits costs so much less that more candidates are split.
CREATE OR REPLACE FUNCTION picsearch._silhouette_defaults(by_bits boolean) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN '{"lower": 0, "upper": 1, "alpha": 0.1, "beta": 0.01}'::jsonb
    || CASE WHEN by_bits THEN '{"candidates": 300}' ELSE '{"candidates": 100}' END::jsonb;
