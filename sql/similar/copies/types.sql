-- The row types of copies/.

-- A picture whose copies are wanted. One that is not stored has only a digest.
CREATE TYPE picsearch.copied AS (id integer, key text COLLATE "C", digest bytea);
