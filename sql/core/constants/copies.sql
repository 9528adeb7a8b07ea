-- Finding copies. See docs/internals/duplicates.md.

-- A hash has 61 bits, and a probe fixes the first 22. These are the rest.
CREATE OR REPLACE FUNCTION picsearch._within_bucket() RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN (1::bigint << (61 - 22)) - 1;

-- A wrong bit that the probe was certain of counts so many times more. Edits flip the uncertain ones.
CREATE OR REPLACE FUNCTION picsearch._certain_weight() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 3;

-- Hardly any copy's hash is further than this from its probe.
CREATE OR REPLACE FUNCTION picsearch._copy_distance() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 24;

-- Of those, only the nearest few are worth checking,
CREATE OR REPLACE FUNCTION picsearch._copy_shortlist() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 12;

-- and all that are as near as pages of one layout are,
CREATE OR REPLACE FUNCTION picsearch._layout_distance() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 7;

-- up to as many as can be checked in a few seconds.
CREATE OR REPLACE FUNCTION picsearch._most_candidates() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 500;

-- What may put one copy before another, the weightiest first, as Python's `Merit` orders them.
CREATE OR REPLACE FUNCTION picsearch._merits() RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN '{exists, pixels, original, colour, watermark, border, pixels, camera, format, bytes, tie}'::text[];
