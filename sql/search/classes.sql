-- A keyword's senses, and the keyword that a semantic re-ranking goes by.

-- The first pictures that pass and have a folded tag. Null if they are too few for classes.
CREATE OR REPLACE FUNCTION picsearch._class_pictures(tag text, predicate picsearch.predicate, most integer) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
BEGIN
    RETURN (SELECT array_agg(picture) FROM unnest(picsearch._tag_terms(tag)) t (term), LATERAL (
                SELECT picture FROM picsearch._postings(term, predicate, passing_ids) ORDER BY size, key COLLATE "C" LIMIT most) first
            HAVING count(*) >= 10);
END $$;

CREATE OR REPLACE FUNCTION picsearch._refuse_classes(keyword text, pictures text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT picsearch._refuse(format(
        'The keyword %s has not enough pictures for reference classes: it needs 10 %s, and then a recompute.',
        to_json(left(keyword, 60)), pictures))
$$;

-- A keyword's classes among some of its pictures, the most telling first, each with its members, most typical first.
CREATE OR REPLACE FUNCTION picsearch._classes(live integer, best text, ids integer[])
RETURNS TABLE (name text, members text[]) LANGUAGE sql STABLE AS $$
    WITH stored AS (
        SELECT DISTINCT ON (tag) tag, space, version, prototype FROM picsearch.reference_classes
        WHERE (run, keyword) = (live, best) ORDER BY tag, space = 'features', space
    ), classes AS MATERIALIZED (
        SELECT c.*, t.id AS term, t.name, l.pictures FROM (
            SELECT * FROM stored
            UNION  -- without pixels, the expansions are the classes as they stand
            SELECT t.folded, NULL, NULL, NULL FROM picsearch.expansions e JOIN picsearch.terms t ON t.id = ANY (e.ids)
            WHERE (e.run, e.tag, e.source) = (live, best, 'tags') AND NOT EXISTS (SELECT FROM stored)) c
        JOIN picsearch.terms t ON (t.field, t.folded) = (1, c.tag)
        JOIN picsearch.tag_lists l ON (l.run, l.tag) = (live, c.tag)
    ), sampled AS MATERIALIZED (SELECT id, key, terms, sizes FROM picsearch.pictures WHERE id = ANY (ids))
    SELECT mode() WITHIN GROUP (ORDER BY c.name), array_agg(p.key ORDER BY (
        SELECT bit_count(code # c.prototype) FROM picsearch.codes
        WHERE (picture, space, version) = (p.id, c.space, c.version)
    ), p.sizes[1], p.key)
    FROM classes c JOIN sampled p ON c.term = ANY (p.terms)
    GROUP BY c.tag, c.pictures HAVING count(*) >= 3 ORDER BY count(*) / sqrt(c.pictures) DESC, c.tag
$$;
