-- Re-ranking a query's matches against a picture.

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

-- One page of a query's matches, most like an example first.
CREATE OR REPLACE FUNCTION picsearch._reranked(
    query text, like_key text, expand boolean, look jsonb, by_what text, signature text, metric text, cutoff text,
    predicate picsearch.predicate, after picsearch.ranked, max_hits integer)
RETURNS SETOF picsearch.hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    s picsearch.subject;
    among integer[];
BEGIN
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
