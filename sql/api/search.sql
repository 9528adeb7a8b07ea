-- Keyword search, and its re-ranking against a picture.

-- The first of a subject's whole query and its words that has classes to tell pictures apart by, as a folded tag.
CREATE OR REPLACE FUNCTION picsearch._semantic_keyword(s picsearch.subject, predicate picsearch.predicate) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate);
    best text;
BEGIN
    FOR best IN
        SELECT picsearch._keyword(s.keyword)
        UNION ALL SELECT picsearch._best_tag(word, predicate, passing_ids) FROM picsearch._tokens(s.keyword) WHERE clause > 0
    LOOP
        IF (SELECT count(*) > 1 FROM picsearch.reference_classes r WHERE (r.run, r.keyword) = (s.run, best)
                AND (s.code IS NULL OR (r.space, r.version) = (s.space, s.version)))
            AND picsearch._class_pictures(best, predicate, 10) IS NOT NULL THEN
            RETURN best;
        END IF;
    END LOOP;
    PERFORM picsearch._refuse_classes(s.keyword, 'with pixels and other tags, a place among the 2000 most used tags');
END $$;

CREATE OR REPLACE FUNCTION picsearch._search(
    query text, like_key text, expand boolean, look jsonb,
    by_what text, signature text, metric text, cutoff text, filter jsonb, cursor text, max_hits integer)
RETURNS SETOF picsearch.hit LANGUAGE plpgsql STABLE
SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    after CONSTANT picsearch.ranked := picsearch._read_cursor(cursor);
    s picsearch.subject;
    page picsearch.ranked[];
    among integer[];
BEGIN
    PERFORM picsearch._check_limit(max_hits);
    query := coalesce(query, '');
    IF like_key IS NULL AND look IS NULL THEN
        IF (by_what, signature, metric, cutoff) IS DISTINCT FROM ('both', 'code', 'cosine', 'auto') THEN
            -- Nothing is re-ranked or cut, but a mistyped option is still refused.
            PERFORM picsearch._threshold(
                cutoff, picsearch._subject(NULL, '{}', NULL, by_what, signature, metric, query), '{}', '{}');
        END IF;
        page := picsearch._search_page(query, expand, predicate, after, max_hits);
        RETURN QUERY SELECT * FROM picsearch._hits(page, NULL);
        RETURN;
    END IF;

    s := picsearch._subject(like_key, NULL, look, by_what, signature, metric, query);
    IF s.mode IS NULL THEN
        PERFORM picsearch._refuse(
            format('This picture has nothing to compare by %s. Choose another picture or way.', by_what));
    END IF;
    IF signature = 'semantic' THEN
        s.keyword := picsearch._semantic_keyword(s, predicate);
    END IF;
    among := picsearch._all_matches(query, predicate);
    IF among = '{}' AND expand THEN
        among := ARRAY(SELECT picture FROM unnest(picsearch._search_page(query, true, predicate, NULL, 10000)) ORDER BY 1);
    END IF;
    RETURN QUERY SELECT * FROM picsearch._similar_page(s, among, NULL, cutoff, after, max_hits);
END $$;

CREATE OR REPLACE FUNCTION picsearch.search(
    query text, "like" text DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code',
    expand boolean DEFAULT true, max_hits integer DEFAULT 20, cutoff anycompatible DEFAULT 'auto'::text,
    filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', cursor text DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._search(
        query, "like", expand, NULL, by, signature, metric, cutoff::text, filter, $10, max_hits) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.search IS
    'The pictures that match a query, best first; with "like", re-ranked against that picture';
