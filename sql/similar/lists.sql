-- Lists of similar pictures, over the whole collection or `among` the matches of a search.

-- The candidates for the best `wanted` places.
CREATE OR REPLACE FUNCTION picsearch._candidates(s picsearch.subject, among integer[], predicate picsearch.predicate, wanted integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    ids integer[];
BEGIN
    -- So few are all scored: a shortlist by tags could miss them.
    IF cardinality(among) <= (CASE s.mode WHEN 'look' THEN wanted ELSE greatest(wanted, 2000) END) THEN
        RETURN among;
    END IF;
    IF s.mode <> 'look' THEN  -- the shortlist's order is rough, so it is longer than what is wanted
        ids := picsearch._shortlist(s.terms, s.weights, 100000 + 100 * wanted, among, predicate, wanted + 350);
    END IF;
    IF s.mode <> 'tags' THEN  -- one more, for the subject itself
        ids := ids || picsearch._lookalikes(s, among, predicate, wanted + CASE s.mode WHEN 'both' THEN 50 ELSE 1 END);
    END IF;
    RETURN ids;
END $$;

-- The best `wanted` pictures, worked out now, but for those already `listed`. Only matches stay with a score of 0.
CREATE OR REPLACE FUNCTION picsearch._online(
    s picsearch.subject, among integer[], predicate picsearch.predicate, listed integer[], wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    ids integer[];
    whole boolean;
    best picsearch.ranked[];
BEGIN
    s := picsearch._with_weights(s);
    ids := picsearch._candidates(s, among, predicate, wanted + cardinality(listed));
    LOOP
        whole := s.keyword IS NOT NULL AND ids IS NOT DISTINCT FROM among;
        ids := ARRAY(SELECT unnest(ids) EXCEPT SELECT unnest(listed));
        best := picsearch._page(picsearch._scored(s, ids), CASE WHEN NOT whole THEN 1e-9 END, NULL, wanted);
        EXIT WHEN s.keyword IS NULL OR whole OR cardinality(best) = wanted;
        ids := among;  -- every match must be reached, and those that score 0 in the order of their keys
    END LOOP;
    RETURN best;
END $$;

-- The start of a subject's list, whatever the filter and the page, and whether more may follow.
CREATE OR REPLACE FUNCTION picsearch._head(
    s picsearch.subject, among integer[], OUT head picsearch.ranked[], OUT more boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    top integer;
    with_look integer;
    by_tags picsearch.picture_lists;
    by_look picsearch.look_lists;
    ids integer[];
    tag_scores real[];
BEGIN
    SELECT coalesce(max((settings -> 'top')::integer), 50), coalesce(max((counts -> 'with_look')::integer), 0)
    INTO top, with_look FROM picsearch.run_log WHERE id = s.run;
    -- A list by look may be short only because the nearest cells are small.
    more := s.mode IN ('look', 'both') AND among IS NULL AND with_look > top;
    SELECT * INTO by_tags FROM picsearch._tag_list(s.run, s.picture) WHERE among IS NULL AND s.mode <> 'look';
    SELECT * INTO by_look FROM picsearch._look_list(s) WHERE among IS NULL AND s.mode <> 'tags';
    IF s.mode IS NULL THEN
        head := '{}';
        more := false;
    ELSIF (s.mode = 'look' OR by_tags.run IS NOT NULL) AND (s.mode = 'tags' OR by_look.run IS NOT NULL) THEN
        ids := by_tags.neighbours || by_look.neighbours;
        more := more OR cardinality(ids) >= top;
        SELECT array_agg(id), array_agg(score) INTO ids, tag_scores FROM (
            SELECT id, max(score) AS score FROM unnest(ids, by_tags.scores || by_look.tag_scores) stored (id, score)
            WHERE s.mode = 'look' OR id NOT IN (  -- a retagged picture's stored score no longer holds
                SELECT picture FROM picsearch.changes WHERE picture = ANY (ids) AND run IS NULL AND kind = 'tags')
            GROUP BY id) once;
        head := picsearch._page(picsearch._scored(s, ids, tag_scores), 1e-9, NULL, top);
    ELSE
        head := picsearch._online(s, among, NULL, '{}', top);
        more := more OR cardinality(head) = top;
    END IF;
END $$;

-- A page of a subject's list. The list is its head, then ever longer stretches that are worked out when a page needs
-- them. No stretch depends on the limit or the page, and each stays below the one before, so pages never overlap.
CREATE OR REPLACE FUNCTION picsearch._similar_page(
    s picsearch.subject, among integer[], predicate picsearch.predicate, cutoff text, after picsearch.ranked, wanted integer)
RETURNS SETOF picsearch.hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    stretch picsearch.ranked[];
    more boolean;
    threshold double precision;
    depth integer := 25;
    dry boolean := false;  -- the last stretch came out short
    listed integer[] := '{}';
    last picsearch.ranked;
    page picsearch.ranked[];
BEGIN
    SELECT * INTO stretch, more FROM picsearch._head(s, among);
    threshold := picsearch._threshold(cutoff, s, among, stretch);
    last := stretch[cardinality(stretch)];
    IF predicate IS NOT NULL THEN
        stretch := ARRAY(
            SELECT r FROM unnest(stretch) r WHERE EXISTS (SELECT FROM picsearch._passing(r.picture, predicate)));
    END IF;
    page := picsearch._page(stretch, threshold, after, wanted);
    LOOP
        EXIT WHEN cardinality(page) = wanted OR NOT more OR last.score < threshold;
        listed := listed || ARRAY(SELECT picture FROM unnest(stretch));
        among := coalesce(among, CASE WHEN dry THEN picsearch._all_passing(predicate) ELSE picsearch._passing_ids(predicate) END);
        s := picsearch._with_weights(s);
        depth := 4 * depth;
        stretch := picsearch._online(s, among, predicate, listed, depth);
        dry := cardinality(stretch) < depth;
        -- More may lie beyond the nearest cells, or behind the postings that the filter has thinned.
        more := NOT dry OR among IS NULL AND (s.mode <> 'tags' OR predicate IS NOT NULL);
        stretch := picsearch._page(ARRAY(
            SELECT (r.picture, r.key, CASE WHEN picsearch._is_after(r.score, r.key, last) THEN r.score
                                           ELSE greatest(last.score - 2 ^ -22, 0) END, r.reason, NULL)::picsearch.ranked
            FROM unnest(stretch) r), NULL, NULL, depth);
        page := page || picsearch._page(stretch, threshold, after, wanted - cardinality(page));
        last := coalesce(stretch[cardinality(stretch)], last);
    END LOOP;
    RETURN QUERY SELECT * FROM picsearch._hits(page, threshold);
END $$;

CREATE OR REPLACE FUNCTION picsearch._similar(
    picture text, tags text[], look jsonb,
    by_what text, signature text, metric text, cutoff text, filter jsonb, cursor text, max_hits integer)
RETURNS SETOF picsearch.hit LANGUAGE plpgsql STABLE
SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    s picsearch.subject := picsearch._subject(picture, tags, look, by_what, signature, metric);
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    IF predicate IS NOT NULL AND s.tags IS NOT NULL THEN
        -- A given tag that the filter hides becomes an unknown one: no folded tag starts with a capital.
        s.tags := ARRAY(
            SELECT CASE WHEN picsearch._in_use(picsearch._tag_terms(tag), predicate, passing_ids) THEN tag ELSE 'X' || tag END
            FROM picsearch._passing_ids(predicate) passing_ids, unnest(s.tags) tag);
    END IF;
    RETURN QUERY SELECT * FROM picsearch._similar_page(s, NULL, predicate, cutoff, picsearch._read_cursor(cursor), max_hits);
END $$;
