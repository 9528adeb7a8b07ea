-- A page of any list. An empty one may be a row with no key, which still tells the threshold or the correction.

CREATE OR REPLACE FUNCTION picsearch._has_examples(r picsearch.request) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT (r.likes <> '{}' OR r.unlike <> '{}' OR r.look IS NOT NULL) IS TRUE
$$;

-- The matches of a query in the order of an attribute. If it has none, those of its wider reading.
CREATE OR REPLACE FUNCTION picsearch._sorted_search(
    r picsearch.request, predicate picsearch.predicate, after picsearch.sorted, wanted integer)
RETURNS SETOF picsearch.listed LANGUAGE plpgsql STABLE AS $$
DECLARE
    q CONSTANT picsearch.query := picsearch._parse(r.query);
    widening record;
BEGIN
    RETURN QUERY SELECT *, NULL, NULL::text[], NULL::text[]
    FROM picsearch._sorted_matches(q, r.sort, predicate, after, wanted);
    IF NOT FOUND THEN
        widening := picsearch._search_page(r.query, r.expand, r.cutoff, predicate, NULL, 1);
        RETURN QUERY SELECT hit.*, widening.corrected, widening.dropped, widening.unknown FROM (SELECT) one
        LEFT JOIN picsearch._sorted_matches(widening.widened, r.sort, predicate, after, wanted) hit ON true;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION picsearch._list(r picsearch.request, cursor text, wanted integer)
RETURNS SETOF picsearch.listed LANGUAGE plpgsql STABLE
SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(r.filter);
    checked CONSTANT boolean := picsearch._check_limit(wanted);
    page record;
BEGIN
    IF r.collapse IS NOT NULL THEN
        RETURN QUERY SELECT * FROM picsearch._collapsed(r, cursor, wanted);
    ELSIF r.kind = 'browse' THEN
        RETURN QUERY SELECT *, NULL, NULL::text[], NULL::text[] FROM picsearch._sorted_hits(picsearch._sorted(
            r.sort, NULL, predicate, picsearch._passing_ids(predicate, picsearch._sorted_share()),
            picsearch._read_sort_cursor(cursor), wanted), NULL);
    ELSIF r.kind = 'similar' THEN
        RETURN QUERY SELECT *, NULL, NULL::text[], NULL::text[] FROM picsearch._similar_hits(
            picsearch._subjects(
                picsearch._comparison(r.by_what, r.signature, r.metric), r.likes, r.unlike, r.tags, r.look, predicate),
            NULL, predicate, r.cutoff, picsearch._read_cursor(cursor), wanted);
    ELSIF picsearch._has_examples(r) THEN
        IF r.sort IS NOT NULL THEN
            PERFORM picsearch._refuse('A search is either sorted or re-ranked by a picture. Leave one of the two out.');
        END IF;
        RETURN QUERY SELECT * FROM picsearch._reranked(
            r.query, r.likes, r.unlike, r.expand, r.look, r.by_what, r.signature, r.metric, r.cutoff, predicate,
            picsearch._read_cursor(cursor), wanted, r.encoded);
    ELSE
        PERFORM picsearch._check_reranking(r.by_what, r.signature, r.metric, r.cutoff);
        IF r.sort IS NOT NULL THEN
            RETURN QUERY SELECT * FROM picsearch._sorted_search(
                r, predicate, picsearch._read_sort_cursor(cursor), wanted);
            RETURN;
        END IF;
        IF r.expand AND (picsearch._reading()).run IS NOT NULL THEN
            RETURN QUERY SELECT hit.*, NULL, NULL::text[], NULL::text[]
            FROM picsearch._described_page(picsearch._description(r.query, r.encoded), r.cutoff, predicate,
                                           picsearch._read_cursor(cursor), wanted) described,
                 picsearch._hits(described.hits, described.threshold) hit
            WHERE described.hits IS NOT NULL;
            IF FOUND THEN
                RETURN;
            END IF;
        END IF;
        page := picsearch._search_page(r.query, r.expand, r.cutoff, predicate, picsearch._read_cursor(cursor), wanted);
        RETURN QUERY SELECT *, page.corrected, page.dropped, page.unknown FROM picsearch._hits(page.hits, NULL);
    END IF;
END $$;

-- The same with only the first hit of each group of copies, or of each value of an attribute. To know which came
-- before, the list is read from its start, and further each time that the page is not full.
CREATE OR REPLACE FUNCTION picsearch._collapsed(r picsearch.request, cursor text, wanted integer)
RETURNS SETOF picsearch.listed LANGUAGE plpgsql STABLE AS $$
DECLARE
    collapse CONSTANT text := r.collapse;
    start picsearch.listed;
    depth integer := wanted;
    hits picsearch.listed[];
    page picsearch.listed[];
BEGIN
    r.collapse := NULL;
    IF cursor IS NOT NULL THEN
        SELECT * INTO start FROM picsearch._list(r, cursor, 1);
    END IF;
    LOOP
        depth := least(depth * picsearch._collapse_growth(), picsearch._max_hits());
        hits := ARRAY(SELECT picsearch._list(r, NULL, depth));
        page := ARRAY(
            SELECT hits[place] FROM (
                SELECT min(ordinality) AS place FROM unnest(hits) WITH ORDINALITY hit, LATERAL (
                    SELECT CASE collapse
                        WHEN 'duplicates' THEN (
                            SELECT to_jsonb(picsearch._duplicate_group(id))
                            FROM picsearch.pictures p WHERE p.key = hit.key)
                        ELSE hit.attributes -> collapse END #>> '{}' OFFSET 0) _ (value)
                GROUP BY value COLLATE "C", CASE WHEN value IS NULL THEN ordinality END) firsts
            WHERE cursor IS NULL OR place >= (SELECT ordinality FROM unnest(hits) WITH ORDINALITY WHERE key = start.key)
            ORDER BY place LIMIT wanted);
        EXIT WHEN cardinality(page) = wanted OR cardinality(hits) < depth OR depth = picsearch._max_hits();
    END LOOP;
    RETURN QUERY SELECT * FROM unnest(CASE WHEN page = '{}' THEN ARRAY[NULL::picsearch.listed] ELSE page END);
END $$;
