-- The row types of sorted lists and facets.

-- A picture in a sorted list. Its value is as the index has it, or null if it has none.
CREATE TYPE picsearch.sorted AS (picture integer, key text COLLATE "C", value text COLLATE "C");

CREATE TYPE picsearch.facet AS (label text, pictures bigint, filter jsonb);
