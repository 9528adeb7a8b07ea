-- Finding copies. See docs/internals/duplicates.md.

-- A hash has 61 bits, and a probe fixes the first 22. These are the rest.
CREATE OR REPLACE FUNCTION picsearch._within_bucket() RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN (1::bigint << (61 - 22)) - 1;

-- Hardly any copy's hash differs from its probe in more bits than this.
CREATE OR REPLACE FUNCTION picsearch._copy_distance() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 16;

-- Of a crowd of look-alikes, as many as a client can rank in some milliseconds,
CREATE OR REPLACE FUNCTION picsearch._most_hashes() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 20000;

-- and as many as it can look at in a few seconds.
CREATE OR REPLACE FUNCTION picsearch._most_candidates() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 500;

-- What may put one copy before another, the weightiest first, as Python's `Merit` orders them.
CREATE OR REPLACE FUNCTION picsearch._merits() RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN '{exists, pixels, original, colour, watermark, border, camera, pixels, format, bytes, tie}'::text[];
