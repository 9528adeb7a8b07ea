-- Keyword search: pictures with the query as a tag, then those with its words, then those found by expansion.

CREATE OR REPLACE FUNCTION picsearch._search_page(
    query text, expand boolean, predicate picsearch.predicate, after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate, 0.02);
    page picsearch.ranked[] := picsearch._best_tagged(picsearch._parse_as_tag(query), predicate, passing_ids, after, wanted);
    matches picsearch.word_match[];
BEGIN
    IF cardinality(page) < wanted THEN
        matches := picsearch._parse(query, predicate);
        IF EXISTS (SELECT FROM unnest(matches) m WHERE m.clause > 0 AND NOT m.terms <@ matches[1].terms) THEN
            page := page || picsearch._best_matches(matches, predicate, passing_ids, after, wanted - cardinality(page));
        END IF;
    END IF;
    IF cardinality(page) < wanted AND expand THEN
        page := page || picsearch._expanded(matches, predicate, passing_ids, after, wanted - cardinality(page));
    END IF;
    RETURN page;
END $$;
