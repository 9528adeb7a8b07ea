-- Folding and splitting. Each names its collation, so none depends on the server's locale.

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

-- The words of a text, folded, with one space between them. An emoji is a word. So is each character in scripts that
-- put no spaces between words, so that a word is found as a phrase.
CREATE OR REPLACE FUNCTION picsearch._words(text text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    IF octet_length(text) = length(text) THEN
        RETURN btrim(regexp_replace(lower(text COLLATE "C"), '[^a-z0-9]+', ' ', 'g'));
    END IF;
    -- Optional marks: stress, the vowels of Hebrew, Arabic and Syriac, the nukta, joiners, skin tones.
    text := regexp_replace(normalize(picsearch._fold_unicode(text), NFD) COLLATE "C",
        E'[\u0300\u0301\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed'
        '\u0730-\u074a\u093c\u200c-\u200f\U0001f3fb-\U0001f3ff]', '', 'g');
    -- Variants of one letter or digit.
    text := translate(replace(normalize(text), 'þ', 'th'),
        E'ðħ\u0671\u0649\u06cc\u0629\u06a9\u0901\u0660\u0661\u0662\u0663\u0664\u0665\u0666\u0667\u0668\u0669'
        '\u06f0\u06f1\u06f2\u06f3\u06f4\u06f5\u06f6\u06f7\u06f8\u06f9',
        E'dh\u0627\u064a\u064a\u0647\u0643\u090201234567890123456789');
    text := regexp_replace(text COLLATE "C",
        E'[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2190-\u2bff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af'
        '\U0001f000-\U0001faff\U00020000-\U0003ffff]', E' \\& ', 'g');
    RETURN btrim(regexp_replace(text COLLATE "und-x-icu", '[[:space:][:punct:][:cntrl:]$+<=>^`|~©®°£€¥]+', ' ', 'g'));
END $$;

-- A text with its umlauts spelled out, as in "Muenchen", or null if it has none.
CREATE OR REPLACE FUNCTION picsearch._without_umlauts(text text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN octet_length(text) > length(text) THEN nullif(
        regexp_replace(normalize(text, NFD) COLLATE "C", E'([aouAOU])\u0308', E'\\1e', 'g'), normalize(text, NFD)) END
$$;

-- A text with its compounds closed, as in "tshirt", "USA" and "OBrien", or null if it has none.
CREATE OR REPLACE FUNCTION picsearch._closed_up(text text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT nullif(regexp_replace(text COLLATE "C", '[-.''’]([^ 0-9])', E'\\1', 'g'), text)
$$;

-- A word as an index can hold it.
CREATE OR REPLACE FUNCTION picsearch._lexeme(word text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT left(word, 250)
$$;

-- The lexemes for a whole title and for a whole tag. No word starts with their signs.
CREATE OR REPLACE FUNCTION picsearch._title_lexeme(words text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT picsearch._lexeme('=' || words)
$$;

CREATE OR REPLACE FUNCTION picsearch._tag_lexeme(term integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT '#' || term::text
$$;

-- No text that starts with a prefix sorts after this.
CREATE OR REPLACE FUNCTION picsearch._last_with(prefix text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT prefix || E'\U0010ffff'
$$;

CREATE OR REPLACE FUNCTION picsearch._is_word(lexeme text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT left(lexeme, 1) NOT IN ('=', '#')
$$;
