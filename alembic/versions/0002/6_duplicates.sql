ALTER TABLE picsearch.images ADD COLUMN digest BYTEA;
UPDATE picsearch.images SET digest = decode(stamp, 'hex') WHERE path IS NULL AND stamp ~ '^[0-9a-f]{64}$';
CREATE INDEX images_digest ON picsearch.images (digest);
COMMENT ON COLUMN picsearch.images.digest IS 'SHA-256 of the file. Null if only an earlier release has read it';

ALTER TABLE picsearch.images
    ADD COLUMN format TEXT,
    ADD COLUMN captured TEXT,
    ADD COLUMN unedited BOOLEAN,
    ADD COLUMN sketch BIGINT,
    ADD COLUMN whole_sketch BIGINT,
    ADD COLUMN detail BYTEA,
    ALTER COLUMN detail SET STORAGE EXTERNAL;
CREATE INDEX images_sketch ON picsearch.images (sketch) INCLUDE (picture);
CREATE INDEX images_whole_sketch ON picsearch.images (whole_sketch) INCLUDE (picture) WHERE whole_sketch IS NOT NULL;
COMMENT ON COLUMN picsearch.images.captured IS 'The digits of the camera''s date, time and fraction of a second';
COMMENT ON COLUMN picsearch.images.unedited IS 'Whether its camera data show no later save. Null if it has none';
COMMENT ON COLUMN picsearch.images.sketch IS 'The hash under which copies() finds the fingerprint';
COMMENT ON COLUMN picsearch.images.whole_sketch IS 'The same with the borders, if they are wide';
COMMENT ON COLUMN picsearch.images.detail IS 'A small JPEG after a header, on which copies are checked';

CREATE INDEX different_other ON picsearch.different (other, key);

CREATE TABLE picsearch.duplicate_members (
    run INTEGER NOT NULL,
    picture INTEGER NOT NULL,
    number INTEGER NOT NULL,
    place INTEGER NOT NULL,
    merit SMALLINT,
    PRIMARY KEY (run, picture)
);
CREATE INDEX duplicate_members_group ON picsearch.duplicate_members (run, number, place) INCLUDE (picture, merit);
COMMENT ON TABLE picsearch.duplicate_members IS 'Groups of copies. Place 1 is the best copy';
COMMENT ON COLUMN picsearch.duplicate_members.merit IS 'What puts it before the next copy: see _merits()';
INSERT INTO picsearch.duplicate_members (run, picture, number, place)
SELECT run, picture, number, place FROM picsearch.duplicate_groups, unnest(pictures) WITH ORDINALITY m (picture, place);
DROP TABLE picsearch.duplicate_groups;
