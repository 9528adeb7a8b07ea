-- Files the tags under the words of the imported thesaurus.

-- One form for a folded noun's singular and plural. Search's stems would also make "boxing" a box, and so a container.
CREATE OR REPLACE FUNCTION picsearch._noun(word text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    word := regexp_replace(word COLLATE "C", '(?<=.[^su])s$', '');  -- not in "glass" or "bus"
    word := regexp_replace(word COLLATE "C", '(?<=.[^aeiou])(y|ie)$', 'i');
    RETURN CASE WHEN word COLLATE "C" ~ '^(..|[^aeiou]*[aeiou][^aeiouwx])e$' AND word NOT LIKE '%use'
                THEN word  -- a cane is no can
                ELSE regexp_replace(word, 'e$', '') END;
END $$;

-- A noun, and the words above it in the thesaurus.
CREATE OR REPLACE FUNCTION picsearch._above(start text) RETURNS TABLE (noun text, distance integer)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE walk (noun, distance) AS (
        SELECT start COLLATE "C", 0
        UNION
        SELECT t.broader, distance + 1
        FROM walk, LATERAL (SELECT broader FROM picsearch.thesaurus WHERE narrower = walk.noun OFFSET 0) t
        WHERE distance < picsearch._longest_chain())
    SELECT noun, min(distance) FROM walk GROUP BY noun
$$;

-- Files some tags. Tags are few beside a thesaurus's words, so searches need not walk down it.
CREATE OR REPLACE FUNCTION picsearch._file_tags(tags integer[]) RETURNS void
LANGUAGE sql SET jit = off AS $$
    INSERT INTO picsearch.kinds (noun, term, distance)
    SELECT above.noun, t.id, above.distance FROM picsearch.terms t, picsearch._above(picsearch._noun(t.folded)) above
    WHERE t.id = ANY (tags) AND length(t.folded) <= picsearch._longest_noun()
        AND EXISTS (SELECT FROM picsearch.thesaurus)
$$;

-- Files every tag anew. Writers wait only for those that came meanwhile, which their trigger filed by the old pairs.
CREATE OR REPLACE FUNCTION picsearch._refile_tags() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    tags integer[] := ARRAY(SELECT id FROM picsearch.terms WHERE field = picsearch._tag_field());
BEGIN
    DELETE FROM picsearch.kinds;
    PERFORM picsearch._file_tags(tags);
    LOCK picsearch.terms IN SHARE MODE;
    tags := ARRAY(SELECT id FROM picsearch.terms WHERE field = picsearch._tag_field() EXCEPT SELECT unnest(tags));
    DELETE FROM picsearch.kinds WHERE term = ANY (tags);
    PERFORM picsearch._file_tags(tags);
END $$;

CREATE OR REPLACE FUNCTION picsearch._follow_terms() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM picsearch.thesaurus) THEN
        RETURN NULL;
    ELSIF TG_OP = 'INSERT' THEN
        PERFORM picsearch._file_tags(ARRAY(SELECT id FROM changed WHERE field = picsearch._tag_field()));
    ELSE
        DELETE FROM picsearch.kinds WHERE term = ANY (ARRAY(SELECT id FROM changed));
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER follow_terms AFTER INSERT ON picsearch.terms
REFERENCING NEW TABLE AS changed EXECUTE FUNCTION picsearch._follow_terms();
CREATE OR REPLACE TRIGGER follow_deleted_terms AFTER DELETE ON picsearch.terms
REFERENCING OLD TABLE AS changed EXECUTE FUNCTION picsearch._follow_terms();

-- Adds pairs of words, and gives the number of different ones.
CREATE OR REPLACE FUNCTION picsearch._add_pairs(broader text[], narrower text[]) RETURNS integer
LANGUAGE sql SET jit = off SET enable_nestloop = off SET work_mem = '64MB' AS $$
    SELECT picsearch._refuse('Give as many broader words as narrower ones.')
    WHERE cardinality($1) IS DISTINCT FROM cardinality($2);
    WITH nouns AS MATERIALIZED (
        SELECT word, CASE
            WHEN length(folded) BETWEEN 1 AND picsearch._longest_noun() THEN picsearch._noun(folded)
            ELSE picsearch._refuse(format('A word of a thesaurus must have 1 to %s characters. Mend %s.',
                                          picsearch._longest_noun(), to_json(left(word, 60))))::text END AS noun
        FROM (SELECT DISTINCT unnest($1 || $2) COLLATE "C") _ (word), picsearch.fold(word) folded
    ), pairs AS (
        SELECT DISTINCT below.noun AS narrower, above.noun AS broader, above.word AS name, below.word
        FROM unnest($1, $2) pair (broader, narrower)
        JOIN nouns above ON above.word = pair.broader JOIN nouns below ON below.word = pair.narrower
    ), added AS (
        INSERT INTO picsearch.thesaurus (narrower, broader, name)
        SELECT narrower, broader, name FROM pairs WHERE narrower <> broader ORDER BY 1, 2, 3 ON CONFLICT DO NOTHING)
    SELECT count(*)::integer FROM pairs;
$$;
