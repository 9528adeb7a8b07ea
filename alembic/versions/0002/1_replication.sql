-- A publication of all tables needs a replica identity on each.
ALTER TABLE picsearch.links REPLICA IDENTITY USING INDEX links_postings;
