-- Tags, their terms, and the postings that lead to their pictures.

-- A term's postings, as far as their pictures pass. They are indexed by size and key.
CREATE OR REPLACE FUNCTION picsearch._postings(wanted integer, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (picture integer, size integer, key text) LANGUAGE sql STABLE AS $$
    SELECT l.picture, l.size, l.key FROM picsearch.links l
    WHERE l.term = wanted
        AND ((predicate).test IS NULL OR EXISTS (SELECT FROM picsearch._passing(l.picture, predicate, passing_ids)))
$$;

-- Whether a picture that passes has one of these terms.
CREATE OR REPLACE FUNCTION picsearch._in_use(wanted integer[], predicate picsearch.predicate, passing_ids integer[])
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM unnest(wanted) term, LATERAL (
        SELECT FROM picsearch._postings(term, predicate, passing_ids) ORDER BY size, key COLLATE "C" LIMIT 1) first);
END $$;

-- The terms of a folded tag: one for each spelling.
CREATE OR REPLACE FUNCTION picsearch._tag_terms(tag text) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM picsearch.terms WHERE field = picsearch._tag_field() AND folded = tag ORDER BY id);
END $$;

-- How many pictures have a folded tag: the live run's count, or else its terms' links, counted until it is common.
CREATE OR REPLACE FUNCTION picsearch._tag_uses(folded text, terms integer[]) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(
        (SELECT pictures FROM picsearch.tag_lists WHERE run = (SELECT picsearch._live()) AND tag = folded),
        (SELECT count(*) FROM (SELECT FROM picsearch.links WHERE term = ANY (terms) LIMIT picsearch._common()) _));
END $$;

-- A picture's tags, folded.
CREATE OR REPLACE FUNCTION picsearch._tags(terms integer[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT folded FROM picsearch.terms t WHERE t.id = ANY (terms) ORDER BY folded);
END $$;

-- The summed weight of a picture's terms, given sorted terms and their weights.
CREATE OR REPLACE FUNCTION picsearch._weigh(own integer[], terms integer[], weights double precision[])
RETURNS TABLE (weight double precision) LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(sum(weights[width_bucket(term, terms)]), 0) FROM (SELECT unnest(own) AS term) each
    WHERE picsearch._holds(terms, term)
$$;
