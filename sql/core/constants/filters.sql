-- The numbers behind filters, sorting and facets.

-- Any set of permissions fits in so many, and testing a picture against all of them stays quick.
CREATE OR REPLACE FUNCTION picsearch._max_conditions() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 100;
-- A list of values is searched by halving, so it may be far longer.
CREATE OR REPLACE FUNCTION picsearch._max_filter_values() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 2000;
CREATE OR REPLACE FUNCTION picsearch._max_filter_bytes() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 100000;

-- Up to so many pictures, listing all that pass costs less than testing each one that a query meets.
CREATE OR REPLACE FUNCTION picsearch._few_pictures() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 2000;

-- If more of the pictures pass, a sorted page fills after fewer tests than it would take to list them.
CREATE OR REPLACE FUNCTION picsearch._sorted_share() RETURNS real LANGUAGE sql IMMUTABLE RETURN 0.02::real;

-- Positions are indexed in bands of latitude, about 11 km high: a town lies in one or two.
CREATE OR REPLACE FUNCTION picsearch._bands_a_degree() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 10;
-- A circle that crosses more bands is read at all longitudes. It holds a good part of any collection anyway.
CREATE OR REPLACE FUNCTION picsearch._most_bands() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 128;

-- The characters of an attribute's name, and of its value, that are indexed. Both must fit in a row with a key.
CREATE OR REPLACE FUNCTION picsearch._indexed_length() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 200;

-- The Earth's mean radius.
CREATE OR REPLACE FUNCTION picsearch._earth_km() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 6371.0088;

-- The most hits of one page, or of a list that is collapsed or counted. So many still fit in memory many times.
CREATE OR REPLACE FUNCTION picsearch._max_hits() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 100000;

-- A list that is collapsed is read this many times as far at each try. Most pages need only the first.
CREATE OR REPLACE FUNCTION picsearch._collapse_growth() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 3;

-- Facets count so many pictures one by one in about the time of a search, and more from a sample.
CREATE OR REPLACE FUNCTION picsearch._most_counted() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 5000;
-- With so many, a share's standard error is at most one point.
CREATE OR REPLACE FUNCTION picsearch._facet_sample() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 2500;

-- The last code point, which ends a range of an index that has no end.
CREATE OR REPLACE FUNCTION picsearch._after_all_text() RETURNS text LANGUAGE sql IMMUTABLE RETURN E'\U0010ffff';
