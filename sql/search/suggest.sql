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
    pattern CONSTANT tsquery :=
        picsearch._tsquery(replace(picsearch._phrase(nullif(its_words, '')), '<->', '&') || '*');
BEGIN
    RETURN ARRAY(
        SELECT id FROM picsearch.terms WHERE field = picsearch._tag_field()
            AND folded BETWEEN prefix AND picsearch._last_with(prefix)
        UNION
        SELECT id FROM picsearch.terms WHERE field = picsearch._tag_field()
            AND array_to_tsvector(string_to_array(words, ' ')) @@ pattern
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
        terms := ARRAY(SELECT id FROM picsearch.terms WHERE field = picsearch._tag_field() AND folded = ANY (leaders));
    END IF;
END $$;

-- The most used tags that complete a folded prefix, with their exact counts.
CREATE OR REPLACE FUNCTION picsearch._completing_tags(
    prefix text, predicate picsearch.predicate, passing_ids integer[], wanted integer)
RETURNS TABLE (folded text, tag text, pictures double precision) LANGUAGE plpgsql STABLE AS $$
DECLARE
    spare CONSTANT integer := 3;  -- leaders, for ties and removals. A filter lowers the counts, so it needs all of them
    terms integer[];
    bound integer;
BEGIN
    IF predicate IS NOT NULL AND length(prefix) < picsearch._letters('half') THEN  -- it has more links than pictures
        passing_ids := coalesce(passing_ids, picsearch._all_passing(predicate));
    END IF;
    IF cardinality(passing_ids) <= picsearch._few_to_score() THEN
        RETURN QUERY SELECT * FROM picsearch._tags_among(passing_ids) t
        WHERE picsearch._starts(t.folded, picsearch._words(t.folded), prefix, (SELECT picsearch._words(prefix)))
        LIMIT wanted;
        RETURN;
    END IF;
    SELECT * INTO terms, bound
    FROM picsearch._leading_completions(prefix, wanted, CASE WHEN predicate IS NULL THEN spare END);
    RETURN QUERY
    WITH best AS (SELECT * FROM picsearch._tag_counts(terms, predicate, passing_ids, NULL) LIMIT wanted)
    SELECT * FROM best WHERE (SELECT count(*) FROM best WHERE best.pictures > bound) = wanted;
    IF NOT FOUND THEN
        terms := picsearch._completions(prefix);
        RETURN QUERY SELECT * FROM picsearch._tag_counts(terms, predicate, passing_ids, NULL) LIMIT wanted;
    END IF;
END $$;

-- A query with its last word completed from the tags and titles of its matches, and how many pictures each then finds.
-- A lone word is completed from titles only: the tags that hold it are offered whole.
CREATE OR REPLACE FUNCTION picsearch._completing_words(
    query text, predicate picsearch.predicate, passing_ids integer[], wanted integer)
RETURNS TABLE (completed text, pictures bigint) LANGUAGE plpgsql STABLE AS $$
DECLARE
    parts CONSTANT text[] := regexp_match(normalize(query) COLLATE "und-x-icu", '^(.*?)([^[:space:][:punct:]]+)$');
    prefix CONSTANT text := picsearch._words(parts[2]);
    match tsquery;
BEGIN
    -- A short text with no * of its own is within the limits of a query.
    IF (prefix NOT LIKE '% %' AND prefix <> '' AND normalize(query, NFKC) NOT LIKE '%*%'
        AND length(normalize(query, NFKC)) < picsearch._max_query_words()) IS NOT TRUE THEN
        RETURN;
    END IF;
    match := (picsearch._parse(CASE parts[1] WHEN '' THEN 'title:' ELSE '' END || query || '*')).match;
    FOR completed IN
        SELECT parts[1] || word FROM (
            SELECT * FROM picsearch._containing(match, predicate, passing_ids) LIMIT picsearch._few_to_score()
        ) sample, jsonb_each(impacts) _ (word, impact)
        WHERE starts_with(word COLLATE "C", prefix) AND impact::integer >= picsearch._impact('title')
            AND word NOT IN (SELECT string_to_table(picsearch._words(parts[1]), ' '))
            AND (parts[1] <> '' OR lexemes @@ replace(picsearch._operand(word), '%', 'B')::tsquery)
        GROUP BY word ORDER BY count(*) DESC, word COLLATE "C" LIMIT least(wanted, picsearch._scored_completions())
    LOOP
        match := (picsearch._parse(completed)).match;
        pictures := (SELECT count(*) FROM picsearch._containing(match, predicate, passing_ids));
        CONTINUE WHEN pictures = 0;
        RETURN NEXT;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION picsearch._suggest(prefix text, max_hits integer, filter jsonb)
RETURNS TABLE (tag text, count integer)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    longest CONSTANT integer := 300;  -- characters: more than any tag
    typed CONSTANT text := left(coalesce(prefix, ''), longest);
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    RETURN QUERY
    WITH tags AS (SELECT * FROM picsearch._completing_tags(picsearch.fold(typed), predicate, passing_ids, max_hits)),
    things AS (
        SELECT * FROM picsearch._completing_things(picsearch.fold(typed), predicate, passing_ids, max_hits)
        WHERE thing NOT IN (SELECT folded FROM tags))
    (SELECT word, pictures::integer FROM (
        SELECT tags.tag, pictures, row_number() OVER () FROM tags UNION ALL SELECT *, NULL FROM things
     ) words (word, pictures, place) ORDER BY pictures DESC, place, word COLLATE "C")
    UNION ALL (
        SELECT completed, pictures::integer FROM picsearch._completing_words(typed, predicate, passing_ids, max_hits)
        WHERE picsearch.fold(completed) NOT IN (SELECT folded FROM tags UNION ALL SELECT thing FROM things)
        ORDER BY pictures DESC, completed COLLATE "C")
    LIMIT max_hits;
END $$;
