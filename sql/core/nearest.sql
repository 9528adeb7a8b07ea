-- The pictures nearest to a look: codes are scanned for a shortlist, which is then scored.

-- How far a code is from a query's. A far query weighs each bit by a high and a low bit of its own.
CREATE OR REPLACE FUNCTION picsearch._code_distance(code bit, bias smallint, query bit, low_bits bit)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN low_bits IS NULL THEN bit_count(code # query) + bias
                ELSE 2 * bit_count(code # query) + bit_count(code # low_bits) END
$$;

-- What must be read for a look's first places. Where that was not measured, it has no probes: all codes are scanned.
CREATE OR REPLACE FUNCTION picsearch._effort(l picsearch.look, places bigint) RETURNS picsearch.efforts
LANGUAGE plpgsql STABLE AS $$
DECLARE
    effort picsearch.efforts;
BEGIN
    SELECT * INTO effort FROM picsearch.efforts
    WHERE (space, version, far) = (l.space, l.version, l.low_bits IS NOT NULL) AND depth >= places
    ORDER BY depth LIMIT 1;
    IF NOT FOUND AND l.planes IS NOT NULL THEN
        effort.shortlist := picsearch._unmeasured_shortlist() * places;
    END IF;
    effort.shortlist := greatest(effort.shortlist, places + picsearch._tie_margin());
    RETURN effort;
END $$;

-- A shortlist from the nearest cells. The fewer of it pass, the deeper it is made; null once it would be quicker to
-- scan all that pass.
CREATE OR REPLACE FUNCTION picsearch._probed(l picsearch.look, predicate picsearch.predicate, wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    query CONSTANT bit varying := coalesce(l.high_bits, l.code);
    low_bits CONSTANT bit varying := l.low_bits;
    effort picsearch.efforts := picsearch._effort(l, wanted);
    enough CONSTANT integer := effort.shortlist;
    depth bigint := wanted;
    probed integer[];
    near integer[];
    ids integer[];
    share double precision := 1;  -- of the shortlist, that passes
BEGIN
    WHILE effort.probes IS NOT NULL LOOP
        probed := ARRAY(
            SELECT cell FROM picsearch.cells WHERE space = l.space AND version = l.version
            ORDER BY picsearch._code_distance(centroid, bias, query, low_bits) LIMIT effort.probes);
        near := ARRAY(
            SELECT picture FROM picsearch.codes WHERE space = l.space AND version = l.version AND cell = ANY (probed)
            ORDER BY picsearch._code_distance(code, bias, query, low_bits) LIMIT effort.shortlist);
        ids := near;
        IF predicate IS NOT NULL THEN
            ids := ARRAY(SELECT id FROM unnest(near) id
                         WHERE EXISTS (SELECT FROM picsearch._passing(id, predicate)) LIMIT enough);
            share := greatest(cardinality(ids), 1.0)
                / coalesce(array_position(near, ids[enough]), cardinality(near) + 1);
        END IF;
        IF cardinality(ids) >= wanted AND share * effort.depth >= wanted THEN
            RETURN ids;
        END IF;
        depth := greatest(ceil(wanted / share), effort.depth + 1);
        effort := picsearch._effort(l, depth);
        EXIT WHEN effort.probes > share * picsearch._lookup_cost() * (
            SELECT max(cell) + 1 FROM picsearch.cells WHERE space = l.space AND version = l.version);
    END LOOP;
    RETURN NULL;
END $$;

-- A shortlist from all codes, or from those `among` some pictures.
CREATE OR REPLACE FUNCTION picsearch._scanned(l picsearch.look, among integer[], wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    query CONSTANT bit varying := coalesce(l.high_bits, l.code);
    low_bits CONSTANT bit varying := l.low_bits;
    shortlist CONSTANT integer := (picsearch._effort(l, wanted)).shortlist;
BEGIN
    RETURN ARRAY(
        SELECT picture FROM (
            SELECT picture, code, bias FROM picsearch.codes
            WHERE among IS NULL AND space = l.space AND version = l.version
            UNION ALL
            SELECT c.* FROM unnest(among) id, LATERAL (
                SELECT picture, code, bias FROM picsearch.codes
                WHERE (picture, space, version) = (id, l.space, l.version) OFFSET 0) c) scanned
        ORDER BY picsearch._code_distance(code, bias, query, low_bits) LIMIT shortlist);
END $$;

-- The nearest pictures that pass, or that are `among` some, best first. Fewer than `wanted` means that there are no
-- more. All that tie for the last place are kept, so that their keys can decide.
CREATE OR REPLACE FUNCTION picsearch._nearest(
    l picsearch.look, among integer[], predicate picsearch.predicate, wanted integer)
RETURNS picsearch.scored[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    depth integer := wanted;
    ids integer[];
    best picsearch.scored[];
BEGIN
    among := coalesce(among, picsearch._passing_ids(predicate));
    LOOP
        ids := CASE WHEN among IS NULL THEN picsearch._probed(l, predicate, depth) END;
        IF ids IS NULL THEN
            among := coalesce(among, CASE WHEN predicate IS NOT NULL THEN picsearch._all_passing(predicate) END);
            ids := picsearch._scanned(l, among, depth);
        END IF;
        best := ARRAY(
            SELECT (id, score)::picsearch.scored
            FROM unnest(ids) id, LATERAL (SELECT score FROM picsearch._code_scores(l) WHERE picture = id OFFSET 0) s
            ORDER BY score DESC FETCH FIRST (wanted) ROWS WITH TIES);
        EXIT WHEN cardinality(best) < depth + picsearch._tie_margin();
        depth := 2 * cardinality(best);
    END LOOP;
    RETURN best;
END $$;
