CREATE TABLE picsearch.neighbourhoods (
    run INTEGER NOT NULL,
    picture INTEGER NOT NULL,
    code BIT(256) NOT NULL,
    PRIMARY KEY (run, picture) INCLUDE (code)
);
COMMENT ON TABLE picsearch.neighbourhoods
    IS 'Where short walks between pictures that are similar by both tags and look lead from each picture';
