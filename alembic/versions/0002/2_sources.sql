ALTER TABLE picsearch.pictures ADD name TEXT;
COMMENT ON COLUMN picsearch.pictures.name IS 'The words of its file''s folder and name';

CREATE TABLE picsearch.sources (
    picture INTEGER NOT NULL,
    source TEXT COLLATE "C" NOT NULL,
    brought JSONB NOT NULL,
    PRIMARY KEY (picture, source)
);
COMMENT ON TABLE picsearch.sources IS 'What each source last brought to a picture, and so may take back';
COMMENT ON COLUMN picsearch.sources.source IS 'file, manifest:PATH, named:NAME or select:DIGEST';

-- Format 1 does not tell who wrote what. A synced picture is all its SELECT's, and one that is named after its file
-- is left to that file. The tags and text of any other pass to the next manifest that gives it.
INSERT INTO picsearch.sources (picture, source, brought)
SELECT p.id, CASE WHEN s.key IS NULL THEN 'manifest:' ELSE 'select:' || coalesce(s.source, '') END,
       jsonb_build_object('tags', p.tags, 'title', p.title, 'description', p.description,
                          'attributes', CASE WHEN s.key IS NULL THEN '{}' ELSE p.attributes END)
FROM picsearch.pictures p LEFT JOIN picsearch.synced s USING (key) LEFT JOIN picsearch.images i ON i.picture = p.id
WHERE s.key IS NOT NULL OR starts_with(reverse(p.key), split_part(reverse(i.path), '/', 1)) IS NOT TRUE;
DROP TABLE picsearch.synced;
CREATE INDEX sources_source ON picsearch.sources (source);
