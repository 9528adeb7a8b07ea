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
        UNION ALL
        SELECT picsearch._best_tag(picsearch.fold(typed), predicate, passing_ids)
        FROM unnest((picsearch._parse(s.keyword)).tokens) WHERE clause > 0
    LOOP
        IF (SELECT count(*) > 1 FROM picsearch.reference_classes r WHERE (r.run, r.keyword) = (s.run, best)
                AND (s.code IS NULL OR (r.space, r.version) = (s.space, s.version)))
            AND picsearch._class_pictures(best, predicate, picsearch._least_for_senses()) IS NOT NULL THEN
            RETURN best;
        END IF;
    END LOOP;
    PERFORM picsearch._refuse_classes(s.keyword, 'with pixels and other tags, a place among the 2000 most used tags');
END $$;

-- One page of a query's matches, most like the examples first. A narrow search widens, as it does without them.
CREATE OR REPLACE FUNCTION picsearch._reranked(
    query text, likes text[], unlike text[], expand boolean, look jsonb, by_what text, signature text, metric text,
    cutoff text, predicate picsearch.predicate, after picsearch.ranked, max_hits integer, encoded jsonb)
RETURNS SETOF picsearch.listed LANGUAGE plpgsql STABLE AS $$
DECLARE
    subjects picsearch.subject[] := picsearch._subjects(
        picsearch._comparison(by_what, signature, metric, query), likes, unlike, NULL, look, predicate);
    keyword text;
    among integer[];
    further picsearch.ranked[];
    page record;
    corrected text;
    dropped text[];
    unknown text[];
BEGIN
    IF (subjects[1]).mode IS NULL THEN
        PERFORM picsearch._refuse(
            format('This picture has nothing to compare by %s. Choose another picture or way.', by_what));
    ELSIF signature = 'semantic' THEN
        keyword := picsearch._semantic_keyword(subjects[1], predicate);
        FOR n IN 1..cardinality(subjects) LOOP
            subjects[n].keyword := keyword;
        END LOOP;
    END IF;
    among := picsearch._all_matches(query, predicate);
    IF expand AND (picsearch._reading()).run IS NOT NULL THEN
        further := (picsearch._described_page(
            picsearch._description(query, encoded), 'auto', predicate, NULL, picsearch._most_described())).hits;
    END IF;
    IF further IS NULL AND cardinality(among) < picsearch._narrow() THEN
        page := picsearch._search_page(query, expand, 'auto', predicate, NULL, picsearch._most_reranked());
        SELECT page.corrected, page.dropped, page.unknown INTO corrected, dropped, unknown;
        -- Related pictures stand in only where the examples leave no match to rank.
        IF (page.widened).match IS NOT NULL OR among <@ ARRAY(SELECT picture FROM unnest(subjects)) THEN
            further := page.hits;
        END IF;
    END IF;
    IF further <> '{}' THEN
        among := ARRAY(SELECT unnest(among) UNION SELECT picture FROM unnest(further) ORDER BY 1);
    END IF;
    RETURN QUERY SELECT *, corrected, dropped, unknown
    FROM picsearch._similar_hits(subjects, among, NULL, cutoff, after, max_hits);
END $$;

-- A plain search compares nothing, but a mistyped option is still refused.
CREATE OR REPLACE FUNCTION picsearch._check_reranking(by_what text, signature text, metric text, cutoff text)
RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (by_what, signature, metric, cutoff) IS DISTINCT FROM ('both', 'code', 'cosine', 'auto') THEN
        PERFORM picsearch._similar_hits(
            ARRAY[picsearch._comparison(by_what, signature, metric, '')], '{}', NULL, cutoff, NULL, 1);
    END IF;
END $$;
