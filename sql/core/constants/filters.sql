-- The numbers behind filters, sorting and facets.

-- Any set of permissions fits in so many, and testing a picture against all of them stays quick.
CREATE OR REPLACE FUNCTION picsearch._max_conditions() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 100;
-- A list of values is searched by halving, so it may be far longer.
CREATE OR REPLACE FUNCTION picsearch._max_filter_values() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 2000;
CREATE OR REPLACE FUNCTION picsearch._max_filter_bytes() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 100000;

-- Up to so many pictures, listing all that pass costs less than testing each one that a query meets.
CREATE OR REPLACE FUNCTION picsearch._few_pictures() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 2000;

-- The characters of an attribute's name, and of its value, that are indexed. Both must fit in a row with a key.
CREATE OR REPLACE FUNCTION picsearch._indexed_length() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 200;

-- The Earth's mean radius.
CREATE OR REPLACE FUNCTION picsearch._earth_km() RETURNS double precision LANGUAGE sql IMMUTABLE RETURN 6371.0088;
