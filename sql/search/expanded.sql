-- The pictures that a search finds by expansion: first by the thesaurus, and then by their chances.

-- The expansions of some keywords: one for each word and, where nothing is cut, one for each of its hypernyms.
CREATE OR REPLACE FUNCTION picsearch._expansions(
    keywords picsearch.keyword[], cut boolean, predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.expansion[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    live CONSTANT integer := picsearch._live();
    place integer := 0;
    keyword picsearch.keyword;
    query tsquery;
    hyponyms integer[];
    word text;
    best text;
    own picsearch.expansion[];
    expansions picsearch.expansion[];
BEGIN
    FOREACH keyword IN ARRAY keywords LOOP
        place := place + 1;
        query := CASE WHEN cardinality(keywords) > 1 THEN keyword.query END;
        hyponyms := ARRAY(SELECT DISTINCT unnest(picsearch._hyponyms(w)) FROM unnest(keyword.words) w ORDER BY 1);
        own := '{}';
        FOREACH word IN ARRAY keyword.words LOOP
            best := picsearch._best_tag(word, predicate, passing_ids);
            own := own || ARRAY(
                SELECT (place, query, hyponyms, e.terms, e.weights, look.ids, look.scores,
                        CASE WHEN cut THEN coalesce(tags.cutoff, picsearch._least_chance()) ELSE 0 END, l.pictures,
                        CASE WHEN cut THEN tags.hits END)::picsearch.expansion
                FROM picsearch.tag_lists l CROSS JOIN picsearch._predictors(live, best) e
                LEFT JOIN picsearch.expansions tags ON (tags.run, tags.tag, tags.source) = (live, best, 'tags')
                LEFT JOIN picsearch.expansions look ON (look.run, look.tag, look.source) = (live, best, 'lookalikes')
                WHERE (l.run, l.tag) = (live, best) AND (l.pictures > 1 OR NOT cut));  -- one picture is no evidence
            CONTINUE WHEN cut;
            own := own || ARRAY(
                SELECT (place, query, hyponyms, ARRAY[term], ARRAY[picsearch._hypernym_weight()], NULL, NULL, 0, 0, NULL
                       )::picsearch.expansion
                FROM picsearch._hypernyms(word) WHERE term IS NOT NULL);
        END LOOP;
        expansions := expansions || coalesce(nullif(own, '{}'), ARRAY[
            (place, query, hyponyms, NULL, NULL, NULL, NULL, 1, 0, '{}')::picsearch.expansion]);
    END LOOP;
    RETURN expansions;
END $$;

-- The place of the keyword that the fewest pictures meet.
CREATE OR REPLACE FUNCTION picsearch._rarest(keywords picsearch.keyword[]) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT place FROM unnest(keywords) WITH ORDINALITY k (words, query, place) ORDER BY (
        SELECT sum(picsearch._frequency(word) + (SELECT count(*) FROM (
            SELECT FROM picsearch.links WHERE term = ANY (picsearch._hyponyms(word))
            LIMIT picsearch._common()) counted))
        FROM unnest(words) word), place LIMIT 1);
END $$;

-- A picture with a hyponym comes above every chance. The fewer its other tags, the higher.
CREATE OR REPLACE FUNCTION picsearch._hyponym_score(size integer) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$
    SELECT (1 + 1::double precision / size) * picsearch._expansion_scale()
$$;

-- The best pictures after a cursor that meet every keyword, some only by a hyponym. All of them can be reached.
CREATE OR REPLACE FUNCTION picsearch._by_hyponyms(
    expansions picsearch.expansion[], lead picsearch.expansion, unwanted tsquery, predicate picsearch.predicate,
    passing_ids integer[], after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (picture, key, picsearch._hyponym_score(size), NULL, NULL)::picsearch.ranked FROM (
            SELECT head.* FROM unnest(lead.hyponyms) term, LATERAL (
                SELECT picture, size, key COLLATE "C" FROM picsearch._postings(term, predicate, passing_ids)
                WHERE picsearch._is_after(picsearch._hyponym_score(size), key, after)
                    AND NOT EXISTS (SELECT FROM picsearch._having(picture, unwanted))
                    AND (lead.query IS NULL OR NOT EXISTS (
                        SELECT FROM picsearch.pictures p, picsearch._unmet(p.id, p.terms, expansions)
                        WHERE p.id = picture))
                ORDER BY size, 3 LIMIT wanted) head
            UNION
            SELECT p.id, cardinality(p.terms), p.key FROM picsearch._containing(lead.query, predicate, passing_ids) d,
                 LATERAL (SELECT id, key, terms FROM picsearch.pictures WHERE id = d.picture OFFSET 0) p
            WHERE NOT d.lexemes @@ unwanted AND NOT EXISTS (SELECT FROM picsearch._unmet(p.id, p.terms, expansions))
                AND picsearch._is_after(picsearch._hyponym_score(nullif(cardinality(p.terms), 0)), p.key, after)) met
        ORDER BY size, key LIMIT wanted);
END $$;

-- Hits with the tags that led to them, hyponyms first and then the heaviest. A hit without any was found by its look.
CREATE OR REPLACE FUNCTION picsearch._with_leads(page picsearch.ranked[], expansions picsearch.expansion[])
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    leads CONSTANT integer[] := ARRAY(SELECT unnest(hyponyms) FROM unnest(expansions)) || ARRAY(
        SELECT term FROM unnest(expansions) e, unnest(e.terms, e.weights) _ (term, weight) ORDER BY weight DESC, term);
BEGIN
    RETURN ARRAY(
        SELECT (r.picture, r.key, r.score, CASE WHEN names = '{}' THEN 'look' ELSE 'expansion' END,
                nullif(names, '{}'))::picsearch.ranked
        FROM unnest(page) r, LATERAL (SELECT ARRAY(
            SELECT (SELECT name FROM picsearch.terms WHERE id = term)
            FROM (SELECT unnest(terms) FROM picsearch.pictures WHERE id = r.picture) own (term)
            WHERE term = ANY (leads) ORDER BY array_position(leads, term) LIMIT picsearch._most_leads()) OFFSET 0
        ) _ (names));
END $$;

-- The best pictures after a cursor that are not `unwanted`, and meet each keyword literally or by an expansion.
CREATE OR REPLACE FUNCTION picsearch._expanded(
    keywords picsearch.keyword[], unwanted tsquery, cutoff text, predicate picsearch.predicate, passing_ids integer[],
    after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    expansions picsearch.expansion[];
    has_hyponyms boolean;
    has_predictors boolean;
    lead picsearch.expansion[];
    keyword picsearch.keyword;
    any_keyword tsquery;
    page picsearch.ranked[] := '{}';
BEGIN
    IF (SELECT sum(greatest(cardinality(words), 1)) FROM unnest(keywords)) <= picsearch._most_expanded_words() THEN
        expansions := picsearch._expansions(keywords, coalesce(cutoff, 'none') <> 'none', predicate, passing_ids);
    END IF;
    SELECT bool_or(hyponyms <> '{}'), bool_or(terms IS NOT NULL OR lookalikes IS NOT NULL)
    INTO has_hyponyms, has_predictors FROM unnest(expansions);
    IF (has_hyponyms OR has_predictors) IS NOT TRUE THEN
        RETURN page;
    END IF;
    lead := CASE cardinality(keywords) WHEN 1 THEN expansions
            ELSE ARRAY(SELECT e FROM unnest(expansions) e WHERE place = (SELECT picsearch._rarest(keywords))) END;
    IF has_hyponyms THEN
        page := picsearch._by_hyponyms(expansions, lead[1], unwanted, predicate, passing_ids, after, wanted);
    END IF;
    IF has_predictors AND cardinality(page) < wanted THEN
        IF cardinality(keywords) > 1 THEN  -- a picture that lacks all of several words is not about them
            FOREACH keyword IN ARRAY keywords LOOP
                any_keyword := coalesce(any_keyword || keyword.query, keyword.query);
            END LOOP;
            unwanted := unwanted || !!any_keyword;
        END IF;
        page := page || picsearch._page(picsearch._deserving(expansions, lead, unwanted, predicate, passing_ids),
                                        NULL, after, wanted - cardinality(page));
    END IF;
    RETURN CASE WHEN page = '{}' THEN page ELSE picsearch._with_leads(page, expansions) END;
END $$;
