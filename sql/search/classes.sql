-- A keyword's senses: its reference classes, among the pictures that pass.

-- The first pictures that pass and have a folded tag. Null if they are too few for classes.
CREATE OR REPLACE FUNCTION picsearch._class_pictures(tag text, predicate picsearch.predicate, most integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
BEGIN
    RETURN (SELECT array_agg(picture) FROM unnest(picsearch._tag_terms(tag)) t (term), LATERAL (
                SELECT picture FROM picsearch._postings(term, predicate, passing_ids)
                ORDER BY size, key COLLATE "C" LIMIT most) first
            HAVING count(*) >= picsearch._least_for_senses());
END $$;

CREATE OR REPLACE FUNCTION picsearch._refuse_classes(keyword text, pictures text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT picsearch._refuse(format(
        'The keyword %s has not enough pictures for reference classes: it needs %s %s, and then a recompute.',
        to_json(left(keyword, 60)), picsearch._least_for_senses(), pictures))
$$;

-- A keyword's classes among some of its pictures, the most telling first: large, and holding much of their tag.
-- A tag's singular and plural are one class.
CREATE OR REPLACE FUNCTION picsearch._classes(live integer, best text, ids integer[])
RETURNS TABLE (tag text, name text, members integer[]) LANGUAGE sql STABLE AS $$
    WITH stored AS (
        SELECT tag FROM picsearch.reference_classes WHERE (run, keyword) = (live, best)
    ), named AS MATERIALIZED (
        SELECT c.tag, picsearch._noun(c.tag) AS noun, t.id AS term, t.name, l.pictures FROM (
            SELECT tag FROM stored
            UNION  -- without pixels, the expansions are the classes as they stand
            SELECT t.folded FROM picsearch.expansions e JOIN picsearch.terms t ON t.id = ANY (e.ids)
            WHERE (e.run, e.tag, e.source) = (live, best, 'tags') AND NOT EXISTS (SELECT FROM stored)) c
        JOIN picsearch.terms t ON (t.field, t.folded) = (1, c.tag)
        JOIN picsearch.tag_lists l ON (l.run, l.tag) = (live, c.tag)
    ), sampled AS MATERIALIZED (SELECT id, terms FROM picsearch.pictures WHERE id = ANY (ids))
    SELECT mode() WITHIN GROUP (ORDER BY c.tag), mode() WITHIN GROUP (ORDER BY c.name), array_agg(DISTINCT p.id)
    FROM named c JOIN sampled p ON c.term = ANY (p.terms) WHERE c.noun <> (SELECT picsearch._noun(best))
    GROUP BY c.noun HAVING count(DISTINCT p.id) >= picsearch._least_in_sense()
    ORDER BY sqrt(count(DISTINCT p.id)) * count(DISTINCT p.id) / sum(DISTINCT c.pictures) DESC, c.noun
    LIMIT picsearch._most_classes()
$$;

-- The first of those classes that repeat no earlier one.
CREATE OR REPLACE FUNCTION picsearch._senses(live integer, best text, ids integer[])
RETURNS TABLE (tag text, name text, members integer[], place bigint) LANGUAGE sql STABLE AS $$
    WITH classes AS MATERIALIZED (
        SELECT * FROM picsearch._classes(live, best, ids) WITH ORDINALITY c (tag, name, members, place))
    SELECT * FROM classes c WHERE NOT EXISTS (
        SELECT FROM classes earlier, LATERAL (
            SELECT count(*) FROM unnest(c.members) member WHERE picsearch._holds(earlier.members, member)) _ (shared)
        WHERE earlier.place < c.place
            AND shared >= picsearch._same_sense() * (cardinality(c.members) + cardinality(earlier.members) - shared))
    ORDER BY place LIMIT picsearch._most_senses()
$$;

-- The keys of a sense's most typical members: by how well their other tags predict it, and by the cosine of their
-- code with its prototype.
CREATE OR REPLACE FUNCTION picsearch._sense_examples(live integer, best text, sense text, members integer[])
RETURNS text[] LANGUAGE sql STABLE AS $$
    WITH prototypes AS MATERIALIZED (
        SELECT * FROM picsearch.reference_classes r WHERE (r.run, r.keyword, r.tag) = (live, best, sense)
    ), predictors AS MATERIALIZED (SELECT * FROM picsearch._predictors(live, sense))
    SELECT ARRAY(
        SELECT p.key FROM predictors e, picsearch.pictures p, picsearch._weigh(p.terms, e.terms, e.weights) w
        WHERE p.id = ANY (members)
        ORDER BY w.weight + coalesce((
            SELECT max(picsearch._class_score(c.code, r.prototype))
            FROM prototypes r JOIN picsearch.codes c USING (space, version) WHERE c.picture = p.id), 0) DESC, p.key
        LIMIT least(picsearch._most_senses(), ceil(picsearch._inlier_share() * cardinality(members))))
$$;
