-- Similarity by tags, online: score(p, q) is the sum of kernel[s, t] over p's tags s and q's tags t, over their norms.

CREATE OR REPLACE FUNCTION picsearch._fresh_weight(in_run integer) RETURNS real
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT (statistics -> 'fresh')::real FROM picsearch.run_log WHERE id = in_run), 1);
END $$;

-- The kernel's rows for some folded tags. A tag or a spelling that the run never saw is similar only to its own tag.
CREATE OR REPLACE FUNCTION picsearch._kernel(in_run integer, tags text[])
RETURNS TABLE (tag text, term integer, weight double precision) LANGUAGE sql STABLE AS $$
    SELECT given.tag, unnest(t.kernel_terms || own.unseen), unnest(t.kernel_weights || array_fill(
        coalesce(own.weight, picsearch._fresh_weight(in_run)), ARRAY[coalesce(cardinality(own.unseen), 0)]))
    FROM unnest(tags) given (tag)
    LEFT JOIN LATERAL (SELECT * FROM picsearch.tag_lists WHERE run = in_run AND tag = given.tag OFFSET 0) t ON true
    CROSS JOIN LATERAL (
        SELECT array_agg(id) FILTER (WHERE array_position(t.kernel_terms, id) IS NULL) AS unseen,
               max(t.kernel_weights[array_position(t.kernel_terms, id)]) AS weight
        FROM picsearch.terms WHERE field = 1 AND folded = given.tag) own
$$;

-- The norm of a set of folded tags, as the run's method has it.
CREATE OR REPLACE FUNCTION picsearch._norm(in_run integer, tags text[]) RETURNS double precision
LANGUAGE plpgsql STABLE AS $$
DECLARE
    own integer[];
BEGIN
    IF (SELECT settings ->> 'method' = 'classic' FROM picsearch.run_log WHERE id = in_run) THEN
        RETURN cardinality(tags);
    END IF;
    own := ARRAY(
        SELECT min(id) FROM picsearch.terms WHERE field = 1 AND folded = ANY (tags) GROUP BY folded ORDER BY 1);
    RETURN sqrt(1 + (cardinality(tags) - cardinality(own)) * picsearch._fresh_weight(in_run)  -- no picture has these
        + (SELECT coalesce(sum(weight), 0) FROM picsearch._kernel(in_run, tags) WHERE picsearch._holds(own, term)));
END $$;

-- Those of a picture's folded tags that a run's pruning keeps: see pruning.py. An unseen tag is on one picture.
CREATE OR REPLACE FUNCTION picsearch._kept_tags(in_run integer, tags text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    r CONSTANT picsearch.run_log := (SELECT l FROM picsearch.run_log l WHERE id = in_run);
    total CONSTANT double precision := greatest((r.counts -> 'pictures')::integer, 1);
BEGIN
    RETURN ARRAY(
        SELECT tag FROM (
            SELECT tag, tfidf, coalesce((r.statistics #> '{tfidf, 0}')::double precision, min(tfidf) OVER ()) AS low,
                   coalesce((r.statistics #> '{tfidf, 1}')::double precision, max(tfidf) OVER ()) AS high
            FROM unnest(tags) given (tag), LATERAL (
                SELECT ln(total / coalesce(max(pictures), 1)) / cardinality(tags)
                FROM picsearch.tag_lists WHERE run = in_run AND tag = given.tag) _ (tfidf)) links
        WHERE tfidf - low >= (r.settings -> 'prune')::double precision * (high - low));
END $$;

-- The same for a picture's terms.
CREATE OR REPLACE FUNCTION picsearch._kept_terms(in_run integer, terms integer[], sizes integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    kept CONSTANT text[] := picsearch._kept_tags(in_run, picsearch._tags(terms, sizes));
BEGIN
    RETURN ARRAY(SELECT id FROM picsearch.terms t WHERE t.id = ANY (terms[:sizes[1]]) AND folded || '' = ANY (kept));
END $$;

-- The terms of a picture's tags that count in its score.
CREATE OR REPLACE FUNCTION picsearch._scoring_terms(s picsearch.subject, terms integer[], sizes integer[])
RETURNS integer[] LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN s.pruned THEN picsearch._kept_terms(s.run, terms, sizes) ELSE terms[:sizes[1]] END
$$;

-- A picture's stored list, unless its tags have changed since.
CREATE OR REPLACE FUNCTION picsearch._tag_list(in_run integer, id integer) RETURNS SETOF picsearch.picture_lists
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.picture_lists l WHERE l.run = in_run AND l.picture = _tag_list.id AND NOT EXISTS (
        SELECT FROM picsearch.changes c WHERE c.picture = _tag_list.id AND c.run IS NULL AND c.kind = 'tags'
        OFFSET 0) OFFSET 0
$$;

-- A subject with the weight that each term has for it.
CREATE OR REPLACE FUNCTION picsearch._with_weights(s picsearch.subject) RETURNS picsearch.subject
LANGUAGE plpgsql STABLE AS $$
DECLARE
    norm double precision;
BEGIN
    IF s.terms IS NOT NULL OR s.mode = 'look' THEN
        RETURN s;
    END IF;
    s.tags := coalesce(s.tags, (SELECT picsearch._tags(terms, sizes) FROM picsearch.pictures WHERE id = s.picture));
    s.tags := CASE WHEN s.pruned THEN picsearch._kept_tags(s.run, s.tags) ELSE s.tags END;
    norm := coalesce((SELECT l.norm FROM picsearch._tag_list(s.run, s.picture) l), picsearch._norm(s.run, s.tags));
    SELECT coalesce(array_agg(term), '{}'), array_agg(weight / nullif(norm, 0)) INTO s.terms, s.weights
    FROM (SELECT term, sum(weight) AS weight FROM picsearch._kernel(s.run, s.tags) GROUP BY term ORDER BY term) summed;
    RETURN s;
END $$;

-- A picture's similarity to a subject by tags. No row if it has no tags.
CREATE OR REPLACE FUNCTION picsearch._tag_score(s picsearch.subject, id integer, terms integer[], sizes integer[])
RETURNS TABLE (score double precision) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN weight > 0 THEN least(1, weight / nullif(coalesce(
        (SELECT norm FROM picsearch._tag_list(s.run, id)),
        picsearch._norm(s.run, picsearch._tags(picsearch._scoring_terms(s, terms, sizes), sizes))), 0)) ELSE 0 END
    FROM picsearch._weigh(picsearch._scoring_terms(s, terms, sizes), s.terms, s.weights)
    WHERE s.mode <> 'look' AND sizes[1] > 0
$$;
