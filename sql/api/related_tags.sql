-- Tags that go with a tag, or with a picture.

CREATE OR REPLACE FUNCTION picsearch.similar_tags(tag text, max_hits integer DEFAULT 10, filter jsonb DEFAULT NULL)
RETURNS TABLE (similar_tag text, score double precision)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    own CONSTANT text COLLATE "default" := picsearch._keyword(tag COLLATE "default");
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    RETURN QUERY SELECT * FROM picsearch._similar_tags(own, predicate, max_hits);
    IF NOT FOUND THEN
        RETURN QUERY SELECT * FROM picsearch._similar_things(own, predicate) LIMIT max_hits;
    END IF;
END $$;
COMMENT ON FUNCTION picsearch.similar_tags IS 'The tags most like a tag, best first';

CREATE OR REPLACE FUNCTION picsearch.suggest_tags(picture text, max_hits integer DEFAULT 10, filter jsonb DEFAULT NULL)
RETURNS TABLE (tag text, score double precision)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    own CONSTANT picsearch.pictures :=
        picsearch._picture(picture COLLATE "default", picsearch._compile_filter(filter));
    its_tags CONSTANT text[] := picsearch._tags(own.terms);
    voters integer;
    tags text[] COLLATE "default";
    shares double precision[];
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    FOREACH voters IN ARRAY picsearch._tag_voters() LOOP
        WITH neighbours AS (
            SELECT p.terms AS terms, strength / sum(strength) OVER () AS vote
            FROM picsearch.similar(own.key COLLATE "default", max_hits => voters, cutoff => 'none'::text,
                                   filter => filter) hit,
                 power(hit.score, picsearch._vote_sharpness()) strength,
                 LATERAL (SELECT terms FROM picsearch.pictures WHERE key = hit.key OFFSET 0) p
            WHERE cardinality(p.terms) > 0 AND hit.score > 0)
        SELECT array_agg(t.tag), array_agg(picsearch._rounded(t.weight)) INTO tags, shares
        FROM (SELECT array_agg(term) AS terms, array_agg(vote) AS votes FROM neighbours, unnest(terms) term) ballots,
             picsearch._by_tag(ballots.terms, ballots.votes) t
        WHERE t.folded <> ALL (its_tags) AND t.weight >= picsearch._least_votes();
        EXIT WHEN tags IS NOT NULL;
    END LOOP;
    RETURN QUERY SELECT word, chance FROM (
        SELECT * FROM unnest(tags, shares) WITH ORDINALITY
        UNION ALL SELECT *, NULL FROM picsearch._things_in(own.id)
        WHERE thing NOT IN (SELECT unnest(its_tags) UNION ALL SELECT picsearch.fold(unnest(tags)))
    ) words (word, chance, place) ORDER BY chance DESC, place, word COLLATE "C" LIMIT max_hits;
END $$;
COMMENT ON FUNCTION picsearch.suggest_tags IS
    'The tags that a picture probably lacks: those of its similar pictures, and the things that it shows';
