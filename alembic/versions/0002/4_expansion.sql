ALTER TABLE picsearch.expansions ADD weights REAL[], ADD cutoff REAL, ADD hits INTEGER[];
COMMENT ON COLUMN picsearch.expansions.weights IS 'For tags, what each adds to the evidence for the tag';
COMMENT ON COLUMN picsearch.expansions.cutoff IS 'For tags, the least chance of a hit';
COMMENT ON COLUMN picsearch.expansions.hits IS 'For a rare tag, the pictures that lacked it and reached the cutoff';

-- The backfill files the tags anew.
TRUNCATE picsearch.kinds;
DROP INDEX picsearch.kinds_noun;
ALTER TABLE picsearch.kinds ADD PRIMARY KEY (noun, distance, term);
CREATE INDEX kinds_term ON picsearch.kinds (term);

-- A picture's parent keywords are words of its document.
DROP TABLE picsearch.ancestors;
