-- A page of a search: its literal matches, and then those of one wider reading or of its expansions.

-- The wider readings to try, in order. Only the first that finds something is listed. An exact title needs no
-- related pictures, and words that are all tags are better met by those than dropped.
CREATE OR REPLACE FUNCTION picsearch._steps(q picsearch.query, literal picsearch.ranked[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tokens CONSTANT picsearch.token[] := q.tokens;
    is_title CONSTANT boolean := cardinality(tokens) > 1 AND (literal[1]).score >= picsearch._title_score(q);
    are_tags boolean := true;
    has_filler boolean := false;  -- as in "photo of a horse" and "horse photo", but not in "photo booth"
BEGIN
    FOR n IN 1..cardinality(tokens) LOOP
        CONTINUE WHEN ((tokens[n]).clause > 0) IS NOT TRUE;
        are_tags := are_tags AND (tokens[n]).is_tag;
        has_filler := has_filler
            OR picsearch._is_filler((tokens[n]).words) AND (tokens[n + 1]).kind IS DISTINCT FROM 'word';
    END LOOP;
    RETURN CASE WHEN cardinality(literal) < picsearch._narrow() THEN '{prefix, spelling}' END::text[] || CASE
        WHEN is_title THEN '{}'
        WHEN has_filler THEN '{title, partial, expansion}'
        WHEN literal <> '{}' THEN '{expansion}'
        WHEN are_tags THEN '{title, expansion, partial}'
        ELSE '{title, partial, expansion}' END::text[];
END $$;

-- The best hits of a wider reading after a cursor.
CREATE OR REPLACE FUNCTION picsearch._further(
    wider picsearch.query, cutoff text, predicate picsearch.predicate, passing_ids integer[], after picsearch.ranked,
    wanted integer)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF wider.reason = 'expansion' THEN
        RETURN picsearch._expanded(picsearch._keywords(wider, predicate, passing_ids),
            coalesce(wider.match || wider.excluded, wider.match), cutoff, predicate, passing_ids, after, wanted);
    END IF;
    RETURN picsearch._best_matches(wider, predicate, passing_ids, after, wanted);
END $$;

-- A page, with its wider reading, the corrected text, the words that were dropped, and those that no picture has.
CREATE OR REPLACE FUNCTION picsearch._search_page(
    query text, expand boolean, cutoff text, predicate picsearch.predicate, after picsearch.ranked, wanted integer,
    OUT hits picsearch.ranked[], OUT widened picsearch.query,
    OUT corrected text, OUT dropped text[], OUT unknown text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    passing_ids CONSTANT integer[] := picsearch._passing_ids(predicate, picsearch._listed_share());
    q picsearch.query := picsearch._parse(query);
    literal picsearch.ranked[];
    mended picsearch.query;
    wider picsearch.query;
    more picsearch.ranked[];
    step text;
BEGIN
    hits := picsearch._best_matches(q, predicate, passing_ids, after, wanted);
    IF cardinality(hits) = wanted OR q.match IS NULL OR NOT expand AND (hits <> '{}' OR after.key IS NOT NULL) THEN
        RETURN;
    END IF;
    literal := CASE WHEN after.key IS NULL THEN hits
                    ELSE picsearch._best_matches(q, predicate, passing_ids, NULL, picsearch._narrow()) END;
    IF cardinality(literal) < picsearch._narrow() THEN
        q := picsearch._with_use(q, literal[1], predicate, passing_ids);
        unknown := (SELECT array_agg(typed) FROM unnest(q.tokens) WHERE pictures = 0 AND NOT is_tag);
    END IF;
    IF NOT expand THEN
        corrected := picsearch._corrected(q, false, predicate, passing_ids);
        RETURN;
    END IF;

    mended := q;
    FOREACH step IN ARRAY picsearch._steps(q, literal) LOOP
        CONTINUE WHEN step <> 'expansion' AND cardinality(q.tokens) > picsearch._most_widened_tokens();
        CASE step
        WHEN 'prefix' THEN
            wider := picsearch._completed(q, literal <> '{}', predicate, passing_ids);
        WHEN 'spelling' THEN
            corrected := picsearch._corrected(q, literal <> '{}', predicate, passing_ids);
            CONTINUE WHEN (length(corrected) <= picsearch._max_query_length()) IS NOT TRUE;
            wider := picsearch._parse(corrected);
        WHEN 'title' THEN
            wider := picsearch._title_within(mended, predicate, passing_ids);
        WHEN 'partial' THEN
            wider := picsearch._shortened(mended, predicate, passing_ids);
        ELSE
            wider := q;
        END CASE;
        CONTINUE WHEN wider.match IS NULL;
        wider.reason := replace(step, 'title', 'partial');
        IF literal <> '{}' AND step <> 'expansion' THEN
            wider.match := wider.match && !!q.match;
        END IF;
        more := picsearch._further(wider, cutoff, predicate, passing_ids, after, wanted - cardinality(hits));
        IF more <> '{}' OR after.key IS NOT NULL
            AND picsearch._further(wider, cutoff, predicate, passing_ids, NULL, 1) <> '{}' THEN
            hits := hits || more;
            widened := CASE WHEN step <> 'expansion' THEN wider END;
            IF step = 'prefix' THEN
                unknown := NULL;
            ELSIF wider.reason = 'partial' THEN
                SELECT array_agg(own.typed) FILTER (WHERE gone),
                       CASE WHEN bool_or(own.typed <> kept.typed AND NOT gone) THEN corrected END
                INTO dropped, corrected FROM unnest(q.tokens) WITH ORDINALITY own
                JOIN unnest(wider.tokens) WITH ORDINALITY kept USING (ordinality),
                LATERAL (SELECT (wider.clauses)[kept.clause] IS NULL) _ (gone) WHERE kept.clause > 0;
            END IF;
            RETURN;
        ELSIF step = 'spelling' AND (literal <> '{}' OR unknown IS NULL) THEN
            corrected := NULL;
        ELSIF step = 'spelling' THEN
            mended := picsearch._with_use(wider, NULL, predicate, passing_ids);
        END IF;
    END LOOP;
END $$;
