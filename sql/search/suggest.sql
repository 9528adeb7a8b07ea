-- Completing what a user has begun to type.

-- Whether a tag, or a word in it, starts with a prefix. Each is given folded, and as its words.
CREATE OR REPLACE FUNCTION picsearch._starts(folded text, words text, prefix text, prefix_words text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT strpos(folded, prefix) > 0
        AND (starts_with(folded, prefix) OR prefix_words <> '' AND strpos(' ' || words, ' ' || prefix_words) > 0)
$$;

-- The terms of all the tags that complete a folded prefix.
CREATE OR REPLACE FUNCTION picsearch._completions(prefix text) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    its_words CONSTANT text := picsearch._words(prefix);
    -- Words hold no quote or backslash, so each can be quoted as it is.
    pattern CONSTANT tsquery := '''' || replace(nullif(its_words, ''), ' ', ''' & ''') || ''':*';
BEGIN
    RETURN ARRAY(
        SELECT id FROM picsearch.terms WHERE field = 1 AND folded BETWEEN prefix AND prefix || E'\U0010ffff'
        UNION
        SELECT id FROM picsearch.terms WHERE field = 1 AND array_to_tsvector(string_to_array(words, ' ')) @@ pattern
            AND picsearch._starts(folded, words, prefix, its_words));
END $$;

-- A short cut for a short prefix: the terms of its completions that led at the last run or may have overtaken them
-- since. No other completion is on more pictures than `bound`. Both are null if there is no such short cut.
CREATE OR REPLACE FUNCTION picsearch._leading_completions(
    prefix text, wanted integer, spare integer, OUT terms integer[], OUT bound integer)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    depth CONSTANT integer := 5000;  -- of tags and of changes: past it, counting every completion is as quick
    its_words CONSTANT text := picsearch._words(prefix);
    live CONSTANT integer := picsearch._live();
    changed CONSTANT integer[] := ARRAY(
        SELECT picture FROM picsearch.changes WHERE run IS NULL AND kind IN ('added', 'tags') LIMIT depth);
    leaders text[];
BEGIN
    SELECT array_agg(tag), min(pictures) INTO leaders, bound FROM (
        SELECT * FROM (
            SELECT tag, pictures FROM picsearch.tag_lists WHERE run = live ORDER BY pictures DESC LIMIT depth) top
        WHERE picsearch._starts(tag, picsearch._words(tag), prefix, its_words) LIMIT wanted + spare) leading_tags
    HAVING count(*) > wanted AND cardinality(changed) < depth;
    IF FOUND THEN
        leaders := leaders || ARRAY(
            SELECT t.folded FROM picsearch._tags_among(changed) t
            WHERE picsearch._starts(t.folded, picsearch._words(t.folded), prefix, its_words)
                AND t.pictures + coalesce(
                    (SELECT l.pictures FROM picsearch.tag_lists l WHERE l.run = live AND l.tag = t.folded), 0) > bound);
        terms := ARRAY(SELECT id FROM picsearch.terms WHERE field = 1 AND folded = ANY (leaders));
    END IF;
END $$;
