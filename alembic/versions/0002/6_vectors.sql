ALTER TABLE picsearch.codes
    ADD bias SMALLINT NOT NULL DEFAULT 0, ADD scale DOUBLE PRECISION, ADD shift DOUBLE PRECISION,
    ADD planes BIT VARYING, DROP CONSTRAINT codes_pkey, ADD PRIMARY KEY (picture, space, version) INCLUDE (bias, code);
DROP INDEX picsearch.codes_cell;
CREATE INDEX codes_cell ON picsearch.codes (space, version, cell) INCLUDE (picture, bias, code);
ALTER TABLE picsearch.cells ADD bias SMALLINT NOT NULL DEFAULT 0;
COMMENT ON COLUMN picsearch.codes.bias IS 'Bits that are added to its distance from a picture''s code, in a shortlist';
ALTER TABLE picsearch.codes ALTER planes SET STORAGE MAIN;
COMMENT ON COLUMN picsearch.codes.planes IS 'Of an embedding: eight bit planes, which give its cosine with another';
COMMENT ON COLUMN picsearch.codes.scale IS 'From the planes'' levels to the vector less the mean';
COMMENT ON COLUMN picsearch.codes.shift IS 'The product of that difference and the mean';

CREATE TABLE picsearch.efforts (
    space TEXT COLLATE "C" NOT NULL,
    version INTEGER NOT NULL,
    far BOOLEAN NOT NULL,
    depth INTEGER NOT NULL,
    probes INTEGER NOT NULL,
    shortlist INTEGER NOT NULL,
    PRIMARY KEY (space, version, far, depth)
);
COMMENT ON TABLE picsearch.efforts IS 'What a search must read to find the first `depth` pictures, as measured';
COMMENT ON COLUMN picsearch.efforts.far IS 'Whether the query is unlike any picture, as a word is';
COMMENT ON COLUMN picsearch.efforts.probes IS 'The cells that are scanned';
COMMENT ON COLUMN picsearch.efforts.shortlist IS 'Of their codes, the nearest, which are scored';
INSERT INTO picsearch.efforts SELECT space, version, false, 1000, probes, 0 FROM picsearch.projections;

ALTER TABLE picsearch.projections DROP probes, ADD chance DOUBLE PRECISION, ADD digest TEXT;
UPDATE picsearch.projections SET digest = encode(sha256(weights), 'hex');
ALTER TABLE picsearch.projections ALTER digest SET NOT NULL;
COMMENT ON COLUMN picsearch.projections.chance
    IS 'The mean cosine of two pictures. Null if the projection is older than planes: the next run fits another';
COMMENT ON COLUMN picsearch.projections.digest IS 'Of the weights, which clients cache by it';

CREATE TABLE picsearch.vocabulary (
    run INTEGER NOT NULL,
    word TEXT COLLATE "C" NOT NULL,
    is_thing BOOLEAN NOT NULL,
    scale DOUBLE PRECISION NOT NULL,
    shift DOUBLE PRECISION NOT NULL,
    shown INTEGER NOT NULL,
    code BIT(512) NOT NULL,
    high_bits BIT(512),
    low_bits BIT(512),
    planes BIT VARYING NOT NULL,
    neighbours TEXT[] COLLATE "C" NOT NULL,
    scores REAL[] NOT NULL,
    pictures INTEGER[] NOT NULL,
    vector BYTEA NOT NULL,
    PRIMARY KEY (run, word)
);
ALTER TABLE picsearch.vocabulary ALTER planes SET STORAGE MAIN;
COMMENT ON TABLE picsearch.vocabulary IS 'Common things and the most used tags, as the model reads them';
COMMENT ON COLUMN picsearch.vocabulary.word IS 'Folded';
COMMENT ON COLUMN picsearch.vocabulary.is_thing IS 'Whether it is in the list of common things, and not only a tag';
COMMENT ON COLUMN picsearch.vocabulary.shown IS 'How many pictures clearly show the thing';
COMMENT ON COLUMN picsearch.vocabulary.pictures IS 'Those pictures, sorted';
COMMENT ON COLUMN picsearch.vocabulary.neighbours IS 'The things that they show most often too';
COMMENT ON COLUMN picsearch.vocabulary.vector IS 'Little-endian 16-bit floats, kept for the next run';
