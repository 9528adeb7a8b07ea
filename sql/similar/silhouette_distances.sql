-- Distances between the candidates of a list, for the silhouette. A distance is 1 less the similarity.

-- Some candidates as subjects of the same kind: their own signatures, and their tags as unit-length TF-IDF vectors.
CREATE OR REPLACE FUNCTION picsearch._peers(s picsearch.subject, ids integer[]) RETURNS picsearch.subject[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    peers picsearch.subject[];
BEGIN
    s.neighbours := NULL;
    s.tag_scores := NULL;
    FOR s.picture, s.terms, s.weights IN
        SELECT id, terms, weights FROM unnest(ids) WITH ORDINALITY _ (id, place) LEFT JOIN (
            SELECT picture, array_agg(term ORDER BY term), array_agg(weight ORDER BY term)
            FROM picsearch._tfidf_vectors(s.run, CASE WHEN s.mode <> 'look' THEN ids END) GROUP BY picture
        ) vectors (id, terms, weights) USING (id) ORDER BY place
    LOOP
        s.look := picsearch._as_look((
            SELECT c FROM picsearch.codes c WHERE (picture, space, version) = (s.picture, s.space, s.version)));
        s.code := (s.look).code;
        SELECT hash16, descriptor INTO s.hash16, s.descriptor FROM picsearch.images WHERE picture = s.picture;
        peers := peers || s;
    END LOOP;
    RETURN peers;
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
    width CONSTANT integer := length(s.code);
    joined varbit;
    peers picsearch.subject[];
BEGIN
    IF s.mode = 'look' AND s.signature = 'code' AND (s.look).planes IS NULL THEN
        -- One count over a long string of bits is ten times faster than one for each pair.
        SELECT string_agg(code::text, '' ORDER BY place) INTO joined FROM unnest(ids) WITH ORDINALITY _ (id, place),
            LATERAL (SELECT code FROM picsearch.codes
                     WHERE (picture, space, version) = (id, s.space, s.version) OFFSET 0) c;
        RETURN QUERY
        SELECT split, near / width::double precision, (whole - near) / width::double precision
        FROM generate_series(1, most) place,
             LATERAL (SELECT picsearch._differences(substring(joined FROM width * (place - 1) + 1 FOR width), joined)
                      OFFSET 0) _ (bits),
             LATERAL (SELECT bit_count(bits) OFFSET 0) all_bits (whole),
             LATERAL (SELECT split, bit_count(substring(bits FOR width * split)) FROM unnest(splits) split
                      WHERE split >= place OFFSET 0) first_bits (split, near);
    ELSIF most IS NOT NULL THEN
        peers := picsearch._peers(s, ids);
        RETURN QUERY
        SELECT other::integer, near, whole - near FROM generate_series(1, most) place, LATERAL (
            SELECT other, sum(distance) OVER (ORDER BY other), sum(distance) OVER ()
            FROM unnest(picsearch._distances(peers[place], peers, ids)) WITH ORDINALITY _ (distance, other)
        ) sums (other, near, whole) WHERE other >= place AND picsearch._holds(splits, other::integer);
    END IF;
END $$;
