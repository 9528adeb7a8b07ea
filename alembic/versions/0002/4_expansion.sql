ALTER TABLE picsearch.expansions ADD weights REAL[], ADD typical REAL;
COMMENT ON COLUMN picsearch.expansions.weights IS 'For tags, what each adds to the evidence for the tag';
COMMENT ON COLUMN picsearch.expansions.typical IS 'For tags, the chance that they give a typical picture of the tag';

-- The backfill files the tags anew.
TRUNCATE picsearch.kinds;
ALTER TABLE picsearch.kinds ADD PRIMARY KEY (term, noun);

-- A picture's parent keywords are words of its document.
DROP TABLE picsearch.ancestors;
