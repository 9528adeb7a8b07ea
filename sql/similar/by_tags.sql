-- Similarity by tags, online: score(p, q) is the sum of kernel[s, t] over p's tags s and q's tags t, over their norms.

-- What a run stored for a picture, unless its tags have changed since.
CREATE OR REPLACE FUNCTION picsearch._tag_list(in_run integer, id integer) RETURNS SETOF picsearch.picture_lists
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.picture_lists l WHERE l.run = in_run AND l.picture = _tag_list.id AND NOT EXISTS (
        SELECT FROM picsearch.changes c WHERE c.picture = _tag_list.id AND c.run IS NULL AND c.kind = 'tags'
        OFFSET 0) OFFSET 0
$$;

-- The terms that count in a picture's scores, and its norm if the run knows it.
CREATE OR REPLACE FUNCTION picsearch._scoring_terms(in_run integer, id integer, terms integer[])
RETURNS TABLE (terms integer[], norm real) LANGUAGE sql STABLE AS $$
    SELECT coalesce(l.kept_terms, $3), l.norm FROM (SELECT) picture
    LEFT JOIN picsearch._tag_list(in_run, id) l ON true
$$;

-- The folded tags of some terms.
CREATE OR REPLACE FUNCTION picsearch._folded(terms integer[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT DISTINCT folded FROM picsearch.terms t WHERE t.id = ANY (terms) ORDER BY folded);
END $$;

-- A subject with the weight that each term has for it.
CREATE OR REPLACE FUNCTION picsearch._with_weights(s picsearch.subject) RETURNS picsearch.subject
LANGUAGE plpgsql STABLE AS $$
DECLARE
    norm double precision;
BEGIN
    IF s.terms IS NOT NULL OR s.mode = 'look' THEN
        RETURN s;
    ELSIF s.picture IS NOT NULL THEN
        SELECT picsearch._folded(own.terms), own.norm INTO s.tags, norm
        FROM picsearch.pictures p, picsearch._scoring_terms(s.run, p.id, p.terms) own WHERE p.id = s.picture;
    END IF;
    norm := nullif(coalesce(norm, picsearch._norm(s.run, s.tags)), 0);
    SELECT coalesce(array_agg(term), '{}'), array_agg(weight / norm) INTO s.terms, s.weights FROM (
        SELECT term, sum(weight) AS weight FROM picsearch._kernel(s.run, s.tags) WHERE weight > 0
        GROUP BY term ORDER BY term) summed;
    RETURN s;
END $$;

-- A picture's similarity to a subject by tags. No row if it has no tags.
CREATE OR REPLACE FUNCTION picsearch._tag_score(s picsearch.subject, id integer, terms integer[])
RETURNS TABLE (score double precision) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN weight > 0
                THEN least(1, weight / coalesce(own.norm, picsearch._norm(s.run, picsearch._folded(own.terms))))
                ELSE 0 END
    FROM picsearch._scoring_terms(s.run, id, terms) own, picsearch._weigh(own.terms, s.terms, s.weights)
    WHERE s.mode <> 'look' AND cardinality($3) > 0
$$;

-- The pairs of tags behind the score of `q` against the subject `p`, heaviest first. Their parts add up to the score:
-- the stored one where there is one, since a classic run's kernel only comes close to it.
CREATE OR REPLACE FUNCTION picsearch._tag_pairs(s picsearch.subject, p picsearch.pictures, q picsearch.pictures)
RETURNS TABLE (kind text, score double precision, tag text, other_tag text) LANGUAGE plpgsql STABLE AS $$
DECLARE
    its_terms CONSTANT integer[] := (SELECT terms FROM picsearch._scoring_terms(s.run, q.id, q.terms));
    whole CONSTANT double precision := coalesce(
        (SELECT l.scores[array_position(l.neighbours, q.id)]
         FROM picsearch._tag_list(s.run, p.id) l, picsearch._tag_list(s.run, q.id)),
        (SELECT t.score FROM picsearch._tag_score(s, q.id, q.terms) t));
BEGIN
    RETURN QUERY
    SELECT CASE WHEN a.folded = b.folded THEN 'shared' ELSE 'similar' END, whole * k.weight / sum(k.weight) OVER (),
           a.name::text COLLATE "default", b.name::text COLLATE "default"
    FROM picsearch._kernel(s.run, s.tags) k
    JOIN picsearch.terms a ON a.id = ANY (p.terms) AND a.folded = k.tag
    JOIN picsearch.terms b ON b.id = k.term
    WHERE k.term = ANY (its_terms) AND k.term = ANY (q.terms) AND k.weight > 0
    ORDER BY k.weight DESC, a.name, b.name;
END $$;
