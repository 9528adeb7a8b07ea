-- The pictures that are worth scoring as expansions. They never depend on the limit or the page.

-- The pictures that pass and likely have the most of some sorted terms' weight.
CREATE OR REPLACE FUNCTION picsearch._likely(
    terms integer[], weights double precision[], predicate picsearch.predicate, passing_ids integer[], wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    budget integer := wanted * least(wanted / 8 + 2, 30) * CASE WHEN predicate IS NULL THEN 1 ELSE 2 END;
    ids integer[];
BEGIN
    WHILE passing_ids IS NULL LOOP
        ids := picsearch._shortlist(terms, weights, budget, NULL, predicate, wanted);
        IF predicate IS NULL OR cardinality(ids) >= 0.75 * wanted OR budget > 20000 THEN
            RETURN ids;
        END IF;
        budget := 8 * budget;
    END LOOP;
    RETURN ARRAY(SELECT p.id FROM picsearch.pictures p, picsearch._weigh(p.terms, _likely.terms, weights)
                 WHERE p.id = ANY (passing_ids) AND weight > 0
                 ORDER BY weight / sqrt(p.sizes[1] + 1) DESC, p.id LIMIT wanted);
END $$;

-- How many of the pictures that pass have one of these terms, counted up to a point.
CREATE OR REPLACE FUNCTION picsearch._holders(wanted integer[], predicate picsearch.predicate, passing_ids integer[], most integer)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF passing_ids IS NOT NULL THEN
        RETURN least(most, (SELECT count(*) FROM picsearch.pictures WHERE id = ANY (passing_ids) AND terms && wanted));
    END IF;
    RETURN (SELECT count(*) FROM (SELECT FROM unnest(wanted) term, picsearch._postings(term, predicate, NULL) LIMIT most) each);
END $$;

-- The pictures that the rarest clause leads to. For a single clause, the more pictures have it, the more are taken.
CREATE OR REPLACE FUNCTION picsearch._expansion_candidates(
    matches picsearch.word_match[], clues picsearch.clue[], predicate picsearch.predicate, passing_ids integer[])
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    lead picsearch.clue;
    own integer[];
    literal integer;
    depth integer;
    others integer[];
    ids integer[];
BEGIN
    SELECT m.clause, array_agg(term) FILTER (WHERE term IS NOT NULL) INTO lead.clause, own
    FROM unnest(matches) m LEFT JOIN LATERAL (
        SELECT unnest(m.terms) AS term WHERE m.clause > 0 AND (predicate IS NULL OR picsearch._in_use(m.terms, predicate, passing_ids))
    ) in_use ON true
    WHERE m.clause > 0 GROUP BY m.clause
    ORDER BY max(m.pictures) FILTER (WHERE term IS NOT NULL) NULLS FIRST, m.clause LIMIT 1;
    SELECT * INTO lead FROM unnest(clues) WHERE clause = lead.clause;
    depth := CASE WHEN lead.vague THEN 10 ELSE 20 END;  -- hypernyms alone say little, so they find few pictures

    IF cardinality(clues) = 1 THEN
        literal := picsearch._holders(own, predicate, passing_ids, 1000);
        depth := CASE WHEN lead.vague THEN depth ELSE least(greatest(depth, 2 * literal), 1000) END;
        ids := picsearch._likely(lead.terms, lead.weights, predicate, passing_ids, depth + literal);  -- the matches take places too
    ELSE
        SELECT array_agg(term), array_agg(weight) INTO lead.terms, lead.weights FROM (
            SELECT unnest(lead.terms), unnest(lead.weights)
            UNION ALL SELECT unnest(own), 2 ORDER BY 1) _ (term, weight);
        others := ARRAY(SELECT unnest(m.terms) FROM unnest(matches) m WHERE m.clause NOT IN (0, lead.clause)
                        UNION SELECT unnest(terms) FROM unnest(clues) WHERE clause <> lead.clause ORDER BY 1);
        ids := ARRAY(
            SELECT id FROM unnest(picsearch._likely(lead.terms, lead.weights, predicate, passing_ids, 4 * depth)) id WHERE EXISTS (
                SELECT FROM (SELECT unnest(terms) FROM picsearch.pictures p WHERE p.id = id.id) its (term)
                WHERE picsearch._holds(others, term))
            LIMIT 2 * depth);
    END IF;
    RETURN ids || ARRAY(SELECT id FROM unnest(lead.alike) id, picsearch._passing(id, predicate, passing_ids) LIMIT depth);
END $$;
