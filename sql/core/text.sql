-- Folding, splitting and stemming. Each names its collation, so none depends on the server's locale.

CREATE OR REPLACE FUNCTION picsearch._fold_unicode(text text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    text := lower(normalize(text, NFKD) COLLATE "und-x-icu");
    -- Marks go from Latin and Greek letters, and from ё. In other scripts they make another letter.
    text := regexp_replace(text COLLATE "C", E'([a-z\u00df-\u024f\u03b1-\u03c9])[\u0300-\u036f]+', E'\\1', 'g');
    text := replace(text, E'\u0435\u0308', E'\u0435');
    -- Letters that have no decomposition, typographic quotes, and last, characters that cannot be seen.
    text := translate(text, E'øłđıς‘’“”„\u00ad\u200b\ufe0f\ufeff', 'oldiσ''''"""');
    RETURN normalize(replace(replace(replace(text, 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), NFC);
END $$;

CREATE OR REPLACE FUNCTION picsearch.fold(text text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT btrim(regexp_replace(
        CASE WHEN octet_length(text) = length(text) THEN lower(text COLLATE "C") ELSE picsearch._fold_unicode(text) END,
        E'\\s+', ' ', 'g'))
$$;
COMMENT ON FUNCTION picsearch.fold IS 'Text without case, accents or extra spaces. Tags that fold alike are one tag';

-- The words of a text, folded, with one space between them. In scripts that put no spaces between words,
-- each character counts as a word, so that a word is found as a phrase.
CREATE OR REPLACE FUNCTION picsearch._words(text text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    IF octet_length(text) = length(text) THEN
        RETURN btrim(regexp_replace(lower(text COLLATE "C"), '[^a-z0-9]+', ' ', 'g'));
    END IF;
    text := regexp_replace(picsearch._fold_unicode(text) COLLATE "C",
        E'[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]',
        E' \\& ', 'g');
    RETURN btrim(regexp_replace(text COLLATE "und-x-icu", '[[:space:][:punct:][:cntrl:]$+<=>^`|~]+', ' ', 'g'));
END $$;

-- The English stem of each word. The stemmer knows no irregular plurals, and gives nothing for a common word.
CREATE OR REPLACE FUNCTION picsearch._stems(words text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    singular CONSTANT jsonb := '{"men": "man", "women": "woman", "children": "child", "people": "person",
        "feet": "foot", "teeth": "tooth", "geese": "goose", "mice": "mouse", "oxen": "ox", "leaves": "leaf",
        "knives": "knife", "wives": "wife", "wolves": "wolf", "calves": "calf", "halves": "half", "loaves": "loaf",
        "shelves": "shelf", "scarves": "scarf", "cacti": "cactus", "fungi": "fungus", "buses": "bus"}';
    stems text[] := '{}';
    word text;
BEGIN
    FOREACH word IN ARRAY string_to_array(words, ' ') LOOP
        word := coalesce(singular ->> word, word);
        stems := stems || coalesce((ts_lexize('pg_catalog.english_stem', word))[1], word);
    END LOOP;
    RETURN stems;
END $$;

CREATE OR REPLACE FUNCTION picsearch._has_phrase(words text, phrase text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT strpos(' ' || words || ' ', ' ' || phrase || ' ') > 0
$$;

-- One form for a folded noun's singular and plural. The stem alone would make "animation" an "animal".
CREATE OR REPLACE FUNCTION picsearch._noun(word text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN array_to_string(picsearch._stems(picsearch._words(word)), ' ') || '/' || rtrim(word, 'eisy');
END $$;
