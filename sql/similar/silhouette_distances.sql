-- Distances between the candidates of a list, for the silhouette. A distance is 1 less the similarity.

-- A candidate as a subject of the same kind: its own signatures, and its tags as a unit-length TF-IDF vector.
CREATE OR REPLACE FUNCTION picsearch._peer(s picsearch.subject, id integer, total bigint) RETURNS picsearch.subject
LANGUAGE plpgsql STABLE AS $$
BEGIN
    s.picture := id;
    s.code := (SELECT code FROM picsearch.codes WHERE (picture, space, version) = (id, s.space, s.version));
    SELECT hash16, descriptor INTO s.hash16, s.descriptor FROM picsearch.images WHERE picture = id;
    SELECT array_agg(term ORDER BY term), array_agg(idf / nullif(norm, 0) ORDER BY term) INTO s.terms, s.weights FROM (
        SELECT spellings[1] AS term, idf, sqrt(sum(idf * idf) OVER ()) AS norm
        FROM picsearch.pictures p, unnest(picsearch._tags(p.terms, p.sizes)) tag, picsearch._tag_terms(tag) spellings,
             greatest(ln(total::double precision / greatest((picsearch._rarity(tag, spellings)).pictures, 1)), 0) idf
        WHERE p.id = s.picture AND s.mode <> 'look') vector;
    RETURN s;
END $$;

-- One peer's distance from each. Two that have nothing to compare are as far apart as can be.
CREATE OR REPLACE FUNCTION picsearch._distances(one picsearch.subject, peers picsearch.subject[], ids integer[])
RETURNS double precision[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    by_tags CONSTANT double precision[] := ARRAY(
        SELECT (SELECT coalesce(sum(weight * one.weights[width_bucket(term, one.terms)]), 0)
                FROM unnest(other.terms, other.weights) _ (term, weight) WHERE picsearch._holds(one.terms, term)
                HAVING one.terms IS NOT NULL AND other.terms IS NOT NULL)
        FROM unnest(peers) other);
BEGIN
    RETURN ARRAY(SELECT CASE WHEN id = one.picture THEN 0 ELSE 1 - picsearch._rounded(score) END
                 FROM unnest(ids, picsearch._fused(one, ids, by_tags)) _ (id, score));
END $$;

-- Where a code differs from each of many that are joined end to end.
CREATE OR REPLACE FUNCTION picsearch._differences(code varbit, joined varbit) RETURNS varbit
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    WHILE length(code) < length(joined) LOOP
        code := code || substring(code FOR length(joined) - length(code));
    END LOOP;
    RETURN code # joined;
END $$;

-- For each of some rising splits, and each picture that it keeps: the summed distance to the kept, and to the rest.
CREATE OR REPLACE FUNCTION picsearch._distance_sums(s picsearch.subject, ids integer[], splits integer[])
RETURNS TABLE (kept integer, inside double precision, outside double precision) LANGUAGE plpgsql STABLE AS $$
DECLARE
    most CONSTANT integer := splits[cardinality(splits)];
    total bigint;
    joined varbit;
    peers picsearch.subject[];
BEGIN
    IF s.mode = 'look' AND s.signature = 'code' THEN
        -- One count over a long string of bits is ten times faster than one for each pair.
        SELECT string_agg(code::text, '' ORDER BY place) INTO joined FROM unnest(ids) WITH ORDINALITY _ (id, place),
            LATERAL (SELECT code FROM picsearch.codes
                     WHERE (picture, space, version) = (id, s.space, s.version) OFFSET 0) c;
        RETURN QUERY
        SELECT split, near / 512::double precision, (whole - near) / 512::double precision
        FROM generate_series(1, most) place,
             LATERAL (SELECT picsearch._differences(substring(joined FROM 512 * place - 511 FOR 512), joined)
                      OFFSET 0) _ (bits),
             LATERAL (SELECT bit_count(bits) OFFSET 0) all_bits (whole),
             LATERAL (SELECT split, bit_count(substring(bits FOR 512 * split)) FROM unnest(splits) split
                      WHERE split >= place OFFSET 0) first_bits (split, near);
    ELSIF most IS NOT NULL THEN
        total := coalesce((SELECT (counts -> 'pictures')::bigint FROM picsearch.run_log WHERE id = s.run), 0);
        total := CASE WHEN total > 0 THEN total ELSE picsearch._count_pictures() END;
        peers := ARRAY(SELECT picsearch._peer(s, unnest(ids), total));
        RETURN QUERY
        SELECT other::integer, near, whole - near FROM generate_series(1, most) place, LATERAL (
            SELECT other, sum(distance) OVER (ORDER BY other), sum(distance) OVER ()
            FROM unnest(picsearch._distances(peers[place], peers, ids)) WITH ORDINALITY _ (distance, other)
        ) sums (other, near, whole) WHERE other >= place AND picsearch._holds(splits, other::integer);
    END IF;
END $$;
