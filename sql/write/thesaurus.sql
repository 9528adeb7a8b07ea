-- Broader and narrower keywords, from the imported thesaurus and from the pictures' own hierarchies.

-- A noun, and the words above it in the thesaurus. The bound on the distance ends a walk in a circle.
CREATE OR REPLACE FUNCTION picsearch._above(start text) RETURNS TABLE (noun text, distance integer)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE walk (noun, distance) AS (
        SELECT start COLLATE "C", 0
        UNION
        SELECT t.broader, distance + 1
        FROM walk, LATERAL (SELECT broader FROM picsearch.thesaurus WHERE narrower = walk.noun OFFSET 0) t
        WHERE distance < 30)
    SELECT noun, min(distance) FROM walk GROUP BY noun
$$;

-- Files some tags under the thesaurus's words. Tags are few beside its words, so searches need not walk down it.
CREATE OR REPLACE FUNCTION picsearch._classify(tags integer[]) RETURNS void
LANGUAGE sql SET jit = off AS $$
    INSERT INTO picsearch.kinds (noun, term, distance)
    SELECT above.noun, t.id, above.distance FROM picsearch.terms t, picsearch._above(picsearch._noun(t.folded)) above
    WHERE t.id = ANY (tags) AND length(t.folded) <= 250  -- folding can make a tag too long for the index
$$;

CREATE OR REPLACE FUNCTION picsearch._follow_terms() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM picsearch.thesaurus) THEN
        PERFORM picsearch._classify(ARRAY(SELECT id FROM new_rows WHERE field = 1));
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER follow_terms AFTER INSERT ON picsearch.terms
REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION picsearch._follow_terms();

-- Imports take turns. Readers and writers of pictures go on.
CREATE OR REPLACE FUNCTION picsearch._lock_thesaurus() RETURNS void
LANGUAGE sql AS $$
    LOCK picsearch.thesaurus IN EXCLUSIVE MODE
$$;

CREATE OR REPLACE FUNCTION picsearch._add_pairs(broader text[], narrower text[]) RETURNS void
LANGUAGE sql SET jit = off SET work_mem = '64MB' AS $$
    SELECT picsearch._refuse(
        format('A word of a thesaurus may have at most 250 characters. Shorten %s.', to_json(left(word, 60))))
    FROM unnest($1 || $2) word WHERE length(word) > 250;
    WITH nouns AS MATERIALIZED (
        SELECT word, picsearch._noun(picsearch.fold(word)) AS noun FROM (SELECT DISTINCT unnest($1 || $2)) _ (word))
    INSERT INTO picsearch.thesaurus (narrower, broader, name)
    SELECT below.noun, above.noun, above.word
    FROM unnest($1, $2) pair (broader, narrower)
    JOIN nouns above ON above.word = pair.broader JOIN nouns below ON below.word = pair.narrower
    WHERE above.noun <> below.noun ORDER BY 1, 2, 3 ON CONFLICT DO NOTHING;
$$;

-- Files every tag anew. Writers wait only for those that came meanwhile, which their trigger filed by the old pairs.
CREATE OR REPLACE FUNCTION picsearch._classify_all() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    tags integer[] := ARRAY(SELECT id FROM picsearch.terms WHERE field = 1);
BEGIN
    DELETE FROM picsearch.kinds;
    PERFORM picsearch._classify(tags);
    LOCK picsearch.terms IN SHARE MODE;
    tags := ARRAY(SELECT id FROM picsearch.terms WHERE field = 1 EXCEPT SELECT unnest(tags));
    DELETE FROM picsearch.kinds WHERE term IN (SELECT unnest(tags));
    PERFORM picsearch._classify(tags);
END $$;

CREATE OR REPLACE FUNCTION picsearch._noun(word text) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT coalesce((ts_lexize('english_stem', word))[1], word) || '/' || rtrim(word, 'eisy') $$;
