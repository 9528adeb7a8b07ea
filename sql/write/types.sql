-- The row types of write/.

-- What a word's impact depends on, beside its own place: the picture's fields as _rough gives them, and their sizes.
CREATE TYPE picsearch.fields AS (
    tags text COLLATE "C", title text COLLATE "C", description text COLLATE "C", name text COLLATE "C",
    title_share integer, penalty integer
);
