-- The words of titles and descriptions leave the links, for documents and postings. The backfill makes those.
ALTER TABLE picsearch.pictures DISABLE TRIGGER USER;
UPDATE picsearch.pictures SET terms = terms[:sizes[1]] WHERE cardinality(terms) > sizes[1];
ALTER TABLE picsearch.pictures ENABLE TRIGGER USER;
DELETE FROM picsearch.links WHERE term IN (SELECT id FROM picsearch.terms WHERE field > 1);
DELETE FROM picsearch.terms WHERE field > 1;
COMMENT ON COLUMN picsearch.pictures.terms IS 'Its tags, one of those that fold alike';
COMMENT ON TABLE picsearch.links IS 'The edges between pictures and tags, indexed from the picture with the fewest';
COMMENT ON COLUMN picsearch.links.size IS 'The picture''s tags: tf is 1 / size';

CREATE INDEX terms_beginnings ON picsearch.terms (length(folded), folded) WHERE field = 2;
CREATE INDEX terms_endings ON picsearch.terms (length(folded), reverse(folded)) WHERE field = 2;
COMMENT ON TABLE picsearch.terms IS 'Each spelling of a tag, and each word of the documents';
COMMENT ON COLUMN picsearch.terms.field IS '1 for a tag, 2 for a word';
COMMENT ON COLUMN picsearch.terms.stems IS 'Of a word, or of a tag''s several words run together';

CREATE TABLE picsearch.documents (
    picture INTEGER NOT NULL,
    key TEXT COLLATE "C" NOT NULL,
    lexemes TSVECTOR NOT NULL,
    impacts JSONB NOT NULL,
    PRIMARY KEY (picture)
) WITH (toast_tuple_target = 8160);
CREATE INDEX documents_lexemes ON picsearch.documents USING gin (lexemes) WITH (fastupdate = off);
COMMENT ON TABLE picsearch.documents IS 'What finds each picture: its folded words, its whole tags and its whole title';
COMMENT ON COLUMN picsearch.documents.lexemes IS 'Weights: A tags, B title, C description, D name and parent keywords';
COMMENT ON COLUMN picsearch.documents.impacts IS 'What each lexeme is worth to this picture, of 1000';

CREATE TABLE picsearch.postings (
    picture INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    lexeme TEXT COLLATE "C" NOT NULL,
    key TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (lexeme, rank, key) INCLUDE (picture)
);
COMMENT ON TABLE picsearch.postings IS 'The documents'' impacts by lexeme, indexed in ranking order';
COMMENT ON COLUMN picsearch.postings.rank IS 'The impact, negated, so that the best comes first';

CREATE TABLE picsearch.synonyms (
    word TEXT COLLATE "C" NOT NULL,
    synonym TEXT COLLATE "C" NOT NULL,
    stems TEXT[] COLLATE "C" NOT NULL,
    PRIMARY KEY (word, synonym)
);
CREATE INDEX synonyms_stems ON picsearch.synonyms USING gin (stems) WITH (fastupdate = off);
COMMENT ON TABLE picsearch.synonyms IS 'Words and phrases that find each other, folded, in both directions';
COMMENT ON COLUMN picsearch.synonyms.stems IS 'Of the word, or of a phrase''s words run together';
