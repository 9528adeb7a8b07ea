-- Counting tags. Terms that fold alike are one tag, shown in the spelling that the counted pictures use most.

-- Sums the weights of some terms by tag, heaviest first.
CREATE OR REPLACE FUNCTION picsearch._by_tag(terms integer[], weights double precision[])
RETURNS TABLE (folded text, tag text, weight double precision) LANGUAGE sql STABLE AS $$
    SELECT folded, (array_agg(name ORDER BY weight DESC, name))[1], sum(weight) FROM (
        SELECT t.folded, t.name, sum(given.weight) AS weight
        FROM unnest(terms, weights) given (term, weight),
             LATERAL (SELECT folded, name FROM picsearch.terms WHERE id = given.term OFFSET 0) t
        WHERE given.weight > 0 GROUP BY t.folded, t.name) spellings
    GROUP BY folded ORDER BY sum(weight) DESC, folded
$$;

-- The tags of some pictures, with how many have each. If only the first `wanted` matter, tags that cannot be
-- among them are left out: if none has over four spellings, each of the first has one with the `least_count`.
CREATE OR REPLACE FUNCTION picsearch._tags_among(ids integer[], wanted integer DEFAULT NULL)
RETURNS TABLE (folded text, tag text, pictures double precision) LANGUAGE sql STABLE AS $$
    WITH counted AS MATERIALIZED (
        SELECT term, count(*)::double precision
        FROM (SELECT unnest(p.terms) AS term FROM picsearch.pictures p WHERE p.id = ANY (ids)) linked
        GROUP BY term
    ), bound (least_count) AS (
        SELECT count / 4 FROM counted WHERE wanted IS NOT NULL ORDER BY count DESC OFFSET 4 * wanted LIMIT 1)
    SELECT tags.* FROM (
        SELECT array_agg(term) AS terms, array_agg(count) AS counts FROM counted
        WHERE NOT EXISTS (SELECT FROM bound WHERE least_count > 1) OR term IN (
            SELECT unnest(picsearch._tag_terms((SELECT folded FROM picsearch.terms WHERE id = term)))
            FROM counted WHERE count >= (SELECT least_count FROM bound))
    ) kept, picsearch._by_tag(kept.terms, kept.counts) tags
$$;

-- The tags of some terms, with how many pictures that pass have each. Counting a term stops at `most`.
CREATE OR REPLACE FUNCTION picsearch._tag_counts(terms integer[], predicate picsearch.predicate,
    passing_ids integer[], most integer)
RETURNS TABLE (folded text, tag text, pictures double precision) LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._by_tag(terms, ARRAY(
        SELECT (SELECT count(*) FROM (SELECT
            FROM picsearch._postings(term, predicate, passing_ids) LIMIT most) u)::double precision
        FROM unnest(terms) term))
$$;

-- An even sample of `size` ids: one from each stretch. A fixed stride would fall in step with periodic data.
CREATE OR REPLACE FUNCTION picsearch._even_sample(ids integer[], size integer) RETURNS integer[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN cardinality(ids) <= size THEN ids ELSE ARRAY(
        SELECT ids[start + 1 + (hashint4(n) & 2147483647) % ((n + 1::bigint) * cardinality(ids) / size - start)]
        FROM generate_series(0, size - 1) n, LATERAL (SELECT n::bigint * cardinality(ids) / size) _ (start)) END
$$;

-- A folded tag as the pictures that pass spell it, or null if none has it.
CREATE OR REPLACE FUNCTION picsearch._spelled(wanted text, predicate picsearch.predicate, passing_ids integer[])
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    terms CONSTANT integer[] := picsearch._tag_terms(wanted);
BEGIN
    RETURN (SELECT tag FROM picsearch._tag_counts(
        terms, predicate, passing_ids, CASE cardinality(terms) WHEN 1 THEN 1 ELSE 2000 END));
END $$;
