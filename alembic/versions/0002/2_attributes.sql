ALTER TABLE picsearch.pictures ADD measures JSONB;
COMMENT ON COLUMN picsearch.pictures.measures
    IS 'Its attributes'' instants and position, as numbers that filters compare';
DROP INDEX picsearch.pictures_attributes;

CREATE TABLE picsearch.attribute_values (
    picture INTEGER NOT NULL,
    is_first BOOLEAN NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    value TEXT COLLATE "C" NOT NULL,
    key TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (name, value, key) INCLUDE (picture, is_first)
);
CREATE INDEX attribute_values_lists ON picsearch.attribute_values (name) WHERE NOT is_first;
COMMENT ON TABLE picsearch.attribute_values IS 'Each value of each attribute, indexed in the order that they sort in';
COMMENT ON COLUMN picsearch.attribute_values.is_first IS 'False for the later items of a list';
COMMENT ON COLUMN picsearch.attribute_values.value IS 'Encoded: see _sortable';
