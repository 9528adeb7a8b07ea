-- Tags that go with a tag, or with a picture.

CREATE OR REPLACE FUNCTION picsearch.similar_tags(tag text, max_hits integer DEFAULT 10, filter jsonb DEFAULT NULL)
RETURNS TABLE (similar_tag text, score double precision)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    own CONSTANT text := picsearch.fold(left(tag, 300));  -- already longer than any tag
    listed text[] := ARRAY[own];
    neighbour record;
    lowest double precision := 1;
    users integer[];
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    IF NOT picsearch._in_use(picsearch._tag_terms(own), predicate, passing_ids) THEN
        RETURN;
    END IF;
    FOR neighbour IN
        SELECT (SELECT folded FROM picsearch.terms WHERE id = n.term), n.score
        FROM picsearch.tag_lists l, unnest(l.neighbours, l.scores) n (term, score)
        WHERE l.run = (SELECT picsearch._live()) AND l.tag = own
    LOOP
        similar_tag := picsearch._spelled(neighbour.folded, predicate, passing_ids);
        score := neighbour.score;
        lowest := score;
        CONTINUE WHEN similar_tag IS NULL;
        RETURN NEXT;
        listed := listed || neighbour.folded;
        IF cardinality(listed) > max_hits THEN
            RETURN;
        END IF;
    END LOOP;

    -- The run's list has run out, or the tag is new. The tags that it is used with follow, scaled to stay below.
    users := ARRAY(
        SELECT picture FROM unnest(picsearch._tag_terms(own)) term, picsearch._postings(term, predicate, passing_ids) LIMIT 2000);
    RETURN QUERY
    SELECT picsearch._spelled(t.folded, predicate, passing_ids), lowest * t.pictures / (cardinality(users) + 1)
    FROM picsearch._tags_among(users, max_hits + 1) t
    WHERE t.folded <> ALL (listed) LIMIT max_hits + 1 - cardinality(listed);
END $$;
COMMENT ON FUNCTION picsearch.similar_tags IS 'The tags most like a tag, best first';

CREATE OR REPLACE FUNCTION picsearch.suggest_tags(picture text, max_hits integer DEFAULT 10, filter jsonb DEFAULT NULL)
RETURNS TABLE (tag text, score double precision)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    own CONSTANT picsearch.pictures := picsearch._picture(picture, picsearch._compile_filter(filter));
    its_tags CONSTANT text[] := picsearch._tags(own.terms, own.sizes);
    voters integer;
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    -- Similar pictures vote for their tags, and the power lets the nearest decide. A second, wider round is for when
    -- they have nothing to add, as in a series of untagged shots.
    FOREACH voters IN ARRAY ARRAY[40, 300] LOOP
        RETURN QUERY
        WITH neighbours AS (
            SELECT p.terms[:p.sizes[1]] AS terms, hit.score ^ 8 / sum(hit.score ^ 8) OVER () AS vote
            FROM picsearch.similar(picture, max_hits => voters, cutoff => 'none'::text, filter => filter) hit,
                 LATERAL (SELECT terms, sizes FROM picsearch.pictures WHERE key = hit.key OFFSET 0) p
            WHERE p.sizes[1] > 0 AND hit.score > 0)
        SELECT t.tag, picsearch._rounded(t.weight)
        FROM (SELECT array_agg(term) AS terms, array_agg(vote) AS votes FROM neighbours, unnest(terms) term) ballots,
             picsearch._by_tag(ballots.terms, ballots.votes) t
        WHERE t.folded <> ALL (its_tags) AND t.weight >= 0.01 LIMIT max_hits;
        EXIT WHEN FOUND;
    END LOOP;
END $$;
COMMENT ON FUNCTION picsearch.suggest_tags IS
    'The tags that a picture probably lacks, each with the weighted share of its similar pictures that have it';
