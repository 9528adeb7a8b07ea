-- How likely pictures are to deserve keywords that they lack.

-- The chance that a picture has a keyword, from the summed weight of its tags, their number, and its votes by look.
-- The run fits the model: see picsearch/graph/chances.py.
CREATE OR REPLACE FUNCTION picsearch._chance(
    model double precision[], weight double precision, size integer, votes double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN size > 0 AND weight + votes > 0 THEN 1 / (1 + exp(-(
        model[1] + model[2] * ln(weight + picsearch._faint()) + model[3] * ln(size) + model[4] * votes))) ELSE votes END
$$;

-- Those of some expansions whose keyword a picture meets neither literally nor by a hyponym.
CREATE OR REPLACE FUNCTION picsearch._unmet(id integer, own integer[], expansions picsearch.expansion[])
RETURNS SETOF picsearch.expansion LANGUAGE sql STABLE AS $$
    SELECT * FROM unnest(expansions) e
    WHERE (e.hyponyms = '{}' OR NOT EXISTS (SELECT FROM unnest(own) term WHERE picsearch._holds(e.hyponyms, term)))
        AND (e.query IS NULL OR NOT EXISTS (SELECT FROM picsearch._having(id, e.query)))
$$;

-- The pictures that are likeliest to deserve one keyword, by the heads of its predictors' postings and by look.
-- About `budget` postings are read, shared out by weight.
CREATE OR REPLACE FUNCTION picsearch._likeliest(
    expansions picsearch.expansion[], model double precision[], budget integer, unwanted tsquery,
    predicate picsearch.predicate, passing_ids integer[], wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    cutoff CONSTANT double precision := picsearch._unread_margin() * (SELECT min(e.cutoff) FROM unnest(expansions) e);
BEGIN
    RETURN ARRAY(
        SELECT picture FROM (
            SELECT picture, chance FROM (
                SELECT picture, sum(weight) AS weight, max(size) AS size, max(votes) AS votes FROM (
                    SELECT l.picture, weight, l.size, 0::real AS votes FROM (
                        SELECT term, weight, weight / sum(weight) OVER () AS share
                        FROM unnest(expansions) e, unnest(e.terms, e.weights) _ (term, weight)
                    ) predictor, LATERAL (
                        SELECT picture, size FROM picsearch.links WHERE term = predictor.term
                        ORDER BY size, key LIMIT ceil(budget * share)) l
                    UNION ALL
                    SELECT unnest(e.lookalikes[:wanted]), 0, 0, unnest(e.votes[:wanted]) FROM unnest(expansions) e) read
                GROUP BY picture) summed, picsearch._chance(model, weight, size, votes) chance
            WHERE chance >= cutoff ORDER BY chance DESC, picture OFFSET 0) best
        WHERE EXISTS (SELECT FROM picsearch._passing(picture, predicate, passing_ids))
            AND NOT EXISTS (SELECT FROM picsearch._having(picture, unwanted))
        LIMIT wanted);
END $$;

-- The pictures that are worth scoring, from the `lead` keyword's expansions. They never depend on the page.
-- The run's hits serve while few pictures have changed. With several keywords, some that have this one come too.
CREATE OR REPLACE FUNCTION picsearch._expansion_candidates(
    lead picsearch.expansion[], model double precision[], unwanted tsquery, predicate picsearch.predicate,
    passing_ids integer[])
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    literal CONSTANT tsquery := lead[1].query;
    depth CONSTANT integer := picsearch._expansion_depth(alone => literal IS NULL);
    budget CONSTANT integer := (SELECT max(picsearch._expansion_budget(depth, pictures, cutoff > 0)) FROM unnest(lead));
    few CONSTANT integer := budget / picsearch._postings_a_picture();
    changed CONSTANT integer[] := ARRAY(SELECT picture FROM picsearch.changes WHERE run IS NULL LIMIT few + 1);
    ids integer[];
BEGIN
    IF cardinality(changed) <= few AND NOT EXISTS (SELECT FROM unnest(lead) WHERE hits IS NULL) THEN
        ids := changed || ARRAY(SELECT unnest(hits) FROM unnest(lead));
    ELSIF cardinality(passing_ids) <= few THEN
        ids := passing_ids;
    ELSE
        ids := picsearch._likeliest(
            lead, model, budget, coalesce(unwanted || literal, unwanted), predicate, passing_ids, depth);
    END IF;
    RETURN ARRAY(
        SELECT id FROM unnest(ids) id WHERE EXISTS (SELECT FROM picsearch._passing(id, predicate, passing_ids))
            AND NOT EXISTS (SELECT FROM picsearch._having(id, unwanted))
        UNION ALL
        (SELECT picture FROM picsearch._containing(literal, predicate, passing_ids)
         WHERE literal IS NOT NULL AND NOT lexemes @@ unwanted LIMIT depth));
END $$;

-- The pictures that lack some keywords but are likely enough to deserve each, scored by the least of their chances.
CREATE OR REPLACE FUNCTION picsearch._deserving(
    expansions picsearch.expansion[], lead picsearch.expansion[], unwanted tsquery, predicate picsearch.predicate,
    passing_ids integer[])
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    model CONSTANT double precision[] := coalesce((
        SELECT array_agg(coefficient::double precision)
        FROM picsearch.run_log, jsonb_array_elements(statistics -> 'expansion') coefficient WHERE state = 'live'
    ), picsearch._unfitted_model());
    candidates CONSTANT integer[] := picsearch._expansion_candidates(lead, model, unwanted, predicate, passing_ids);
BEGIN
    RETURN ARRAY(
        SELECT (id, key, picsearch._rounded(min(chance)) * picsearch._expansion_scale(), NULL, NULL)::picsearch.ranked
        FROM (
            SELECT p.id, p.key, max(CASE WHEN chance >= e.cutoff THEN chance ELSE 0 END) AS chance
            FROM picsearch.pictures p, picsearch._unmet(p.id, p.terms, expansions) e,
                 picsearch._weigh(p.terms, e.terms, e.weights) w, picsearch._chance(
                     model, w.weight, cardinality(p.terms),
                     coalesce(e.votes[array_position(e.lookalikes, p.id)], 0)) chance
            WHERE p.id = ANY (candidates) GROUP BY p.id, e.place) by_keyword
        GROUP BY id, key HAVING min(chance) > 0);
END $$;
