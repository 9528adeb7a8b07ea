ALTER TABLE picsearch.picture_lists ADD COLUMN kept_terms INTEGER[];
COMMENT ON COLUMN picsearch.picture_lists.kept_terms
    IS 'After a run that pruned, all spellings of the tags that the picture kept';

ALTER TABLE picsearch.tag_lists ADD COLUMN term INTEGER;
UPDATE picsearch.tag_lists l SET term = t.id FROM picsearch.terms t WHERE t.field = 1 AND t.name = l.name;
ALTER TABLE picsearch.tag_lists ALTER COLUMN term SET NOT NULL;
COMMENT ON COLUMN picsearch.tag_lists.term IS 'The id of its most used spelling';
