ALTER TABLE picsearch.images ADD COLUMN digest BYTEA;
UPDATE picsearch.images SET digest = decode(stamp, 'hex') WHERE path IS NULL AND stamp ~ '^[0-9a-f]{64}$';
CREATE INDEX images_digest ON picsearch.images (digest);
COMMENT ON COLUMN picsearch.images.digest IS 'SHA-256 of the file. Null if only an earlier release has read it';
