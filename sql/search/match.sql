-- The pictures that match a parsed query, and their scores.

-- One row if a picture matches.
CREATE OR REPLACE FUNCTION picsearch._having(id integer, match tsquery) RETURNS TABLE (has boolean)
LANGUAGE sql STABLE AS $$
    SELECT true WHERE (SELECT lexemes @@ match FROM picsearch.documents WHERE picture = id)
$$;

-- The documents that match and pass. If few pictures pass, they are the shorter way.
CREATE OR REPLACE FUNCTION picsearch._containing(match tsquery, predicate picsearch.predicate, passing_ids integer[])
RETURNS SETOF picsearch.documents LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.documents
    WHERE cardinality(passing_ids) <= picsearch._few_to_score() AND picture = ANY (passing_ids)
        AND (lexemes @@ match) IS TRUE
    UNION ALL
    SELECT * FROM picsearch.documents d
    WHERE (cardinality(passing_ids) <= picsearch._few_to_score()) IS NOT TRUE AND lexemes @@ match
        AND ((predicate).test IS NULL OR EXISTS (SELECT FROM picsearch._passing(d.picture, predicate, passing_ids)))
$$;

-- From weighted impacts, summed over a query's words, to a score.
CREATE OR REPLACE FUNCTION picsearch._score_of(points bigint, q picsearch.query) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN q.reason IS NULL THEN picsearch._least_score('literal') ELSE picsearch._least_score('widened') END
        * (1 + points::double precision / (q.total::bigint * picsearch._share('exact') * picsearch._impact('most')))
$$;

-- The least literal score of a picture whose whole title is the query.
CREATE OR REPLACE FUNCTION picsearch._title_score(q picsearch.query) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT picsearch._score_of(q.total::bigint * picsearch._share('exact') * picsearch._impact('whole title'), q)
$$;

-- A picture's score: the weighted mean of each word's best form, or else what the query is to it as a whole.
CREATE OR REPLACE FUNCTION picsearch._score(impacts jsonb, q picsearch.query) RETURNS TABLE (score double precision)
LANGUAGE sql IMMUTABLE AS $$
    SELECT picsearch._score_of(greatest(
        max(points) FILTER (WHERE place = 0) * q.total::bigint, sum(points) FILTER (WHERE place > 0), 0), q)
    FROM (SELECT place, max(weight * (impacts -> lexeme)::integer) AS points FROM unnest(q.forms)
          WHERE impacts ? lexeme GROUP BY place) words
$$;

-- All the matches, in no order. Unless the score is selected, it is not worked out.
CREATE OR REPLACE FUNCTION picsearch._matches(q picsearch.query)
RETURNS TABLE (picture integer, key text, score double precision) LANGUAGE sql STABLE AS $$
    SELECT picture, key, (SELECT score FROM picsearch._score(impacts, q)) FROM picsearch.documents
    WHERE lexemes @@ q.match
$$;

-- Those of some pictures that match, scored, in no order.
CREATE OR REPLACE FUNCTION picsearch._ranked_matches(q picsearch.query, ids integer[]) RETURNS picsearch.ranked[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (picture, key, score, q.reason, NULL)::picsearch.ranked
        FROM picsearch.documents d, picsearch._score(d.impacts, q)
        WHERE picture = ANY (ids) AND (lexemes @@ q.match) IS TRUE);
END $$;

-- The sorted ids of all the pictures that match a query and pass.
CREATE OR REPLACE FUNCTION picsearch._all_matches(query text, predicate picsearch.predicate) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    match CONSTANT tsquery := (picsearch._parse(query)).match;
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
BEGIN
    RETURN ARRAY(SELECT picture FROM picsearch._containing(match, predicate, passing_ids) ORDER BY picture + 0);
END $$;

-- About how many pictures match, if words fall independently.
CREATE OR REPLACE FUNCTION picsearch._estimate(q picsearch.query) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tokens CONSTANT picsearch.token[] := q.tokens;
    total CONSTANT double precision := greatest(picsearch._estimate_pictures(), 1);
BEGIN
    RETURN (SELECT coalesce(ceil(total * exp(greatest(sum(ln(share)), -ln(total)))), 0) FROM (
        SELECT least((1 + sum(picsearch._frequency(lexeme))) / total, 1) AS share FROM unnest(q.forms)
        WHERE place > 0 GROUP BY (tokens[place]).clause) clauses);
END $$;
