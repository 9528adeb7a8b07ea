-- Wider readings of a query that is too narrow. Each takes one that tells its use, and is null if it does not apply.

-- The last word as a prefix. A word is finished if a space or a quote follows it. So is one that the thesaurus knows,
-- and a tag in a query that finds something, unless the query has more words and a title goes on from them.
CREATE OR REPLACE FUNCTION picsearch._completed(
    q picsearch.query, finds boolean, predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.query LANGUAGE plpgsql STABLE AS $$
DECLARE
    last CONSTANT picsearch.token := (q.tokens)[cardinality(q.tokens)];
    typed CONSTANT text := normalize(q.typed, NFKC);
    prefix text;
BEGIN
    IF (last.clause > 0) IS NOT TRUE OR typed LIKE '%*%' OR right(typed, 1) <> right(last.typed, 1)
        OR last.is_tag AND (last.pictures = 0 OR finds AND cardinality(q.tokens) = 1)
        OR length(q.typed) = picsearch._max_query_length() THEN
        RETURN NULL;
    ELSIF last.is_tag AND finds THEN
        prefix := picsearch._title_lexeme(picsearch._words(typed));
        PERFORM FROM picsearch._titled(prefix || '0', picsearch._last_with(prefix), predicate, passing_ids);
    ELSE
        prefix := split_part(last.words, ' ', -1);
        PERFORM FROM picsearch.terms
        WHERE field = picsearch._word_field() AND folded > prefix AND folded < picsearch._last_with(prefix) LIMIT 1;
    END IF;
    RETURN CASE WHEN FOUND THEN picsearch._parse(q.typed || '*') END;
END $$;

-- A query with only some of its clauses, or null if that is none or all. The words of the others still score.
CREATE OR REPLACE FUNCTION picsearch._keeping(q picsearch.query, kept integer[]) RETURNS picsearch.query
LANGUAGE plpgsql STABLE AS $$
DECLARE
    clauses CONSTANT text[] := q.clauses;
BEGIN
    IF coalesce(cardinality(kept), 0) IN (0, cardinality(clauses)) THEN
        RETURN NULL;
    END IF;
    q.clauses := ARRAY(SELECT CASE WHEN n = ANY (kept) THEN clauses[n] END FROM generate_subscripts(clauses, 1) n);
    q.match := picsearch._match(q, q.clauses);
    RETURN q;
END $$;

-- The longest run of a query's words that is a title, if it has most of them.
CREATE OR REPLACE FUNCTION picsearch._title_within(
    q picsearch.query, predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.query LANGUAGE plpgsql STABLE AS $$
DECLARE
    spare CONSTANT integer := picsearch._most_extra_words();
    words text[];
    clauses integer[];
    title text;
    kept integer[];
BEGIN
    SELECT array_agg(t.words), array_agg(t.clause) INTO words, clauses FROM unnest(q.tokens) t WHERE t.words IS NOT NULL
    HAVING NOT bool_or(t.minus OR t.quoted OR t.weight IS NOT NULL);
    SELECT run, ARRAY(
        SELECT DISTINCT clause FROM unnest(clauses[1 + head:cardinality(words) - tail]) clause WHERE clause > 0)
    INTO title, kept
    FROM generate_series(0, spare) head, generate_series(0, spare - head) tail,
         picsearch._title_lexeme(array_to_string(words[1 + head:cardinality(words) - tail], ' ')) run
    WHERE cardinality(words) - head - tail >= greatest(2, head + tail - 1)
        AND (SELECT has FROM picsearch._titled(run, run, predicate, passing_ids))
    ORDER BY head + tail, length(run) DESC, head LIMIT 1;
    IF title IS NULL OR NOT EXISTS (
        SELECT FROM unnest(q.tokens) t WHERE t.clause = ANY (kept) AND NOT picsearch._is_filler(t.words)
    ) THEN
        RETURN NULL;
    END IF;
    q.forms := q.forms || (0, title, picsearch._share('exact'))::picsearch.form;
    RETURN picsearch._keeping(q, kept);
END $$;

-- The most telling clauses that some picture has together. A tag tells twice as much as another word, and of equals
-- the rarer tells more. A sample of each clause's pictures gives the start, and the other clauses are then tried in
-- turn. A phrase or a named field is never dropped.
CREATE OR REPLACE FUNCTION picsearch._shortened(q picsearch.query, predicate picsearch.predicate, passing_ids integer[])
RETURNS picsearch.query LANGUAGE plpgsql STABLE AS $$
DECLARE
    next record;
    kept integer[];
    patterns text[];
    together tsquery;
BEGIN
    FOR next IN
        WITH clauses AS MATERIALIZED (
            SELECT clause, fixed, 1 + (2 * use.tagged > use.pictures)::integer AS worth,
                   picsearch._tsquery(q.clauses[clause]) AS match, row_number() OVER (ORDER BY use.pictures,
                       CASE WHEN predicate IS NULL THEN picsearch._frequency(words) END, clause DESC) AS rarity
            FROM (SELECT clause, bool_or(quoted OR weight IS NOT NULL) AS fixed, min(words) AS words,
                         bool_or(pictures IS DISTINCT FROM 0 AND NOT picsearch._is_filler(words)) AS tells
                  FROM unnest(q.tokens) WHERE clause > 0 GROUP BY clause) each,
                 picsearch._use_of(CASE WHEN tells THEN q.clauses[clause] END, predicate, passing_ids) use
            WHERE fixed OR tells
        ), start AS MATERIALIZED (
            SELECT met.* FROM clauses own, LATERAL (
                SELECT lexemes FROM picsearch._containing(own.match, predicate, passing_ids)
                WHERE (SELECT count(*) > 2 FROM clauses) LIMIT picsearch._word_sample()) d, LATERAL (
                SELECT array_agg(clause) AS ids, sum(worth) AS worth, sum(rarity) AS rarity FROM clauses
                WHERE d.lexemes @@ match) met
            ORDER BY met.worth DESC, met.rarity, met.ids LIMIT 1)
        SELECT clause, fixed FROM clauses
        ORDER BY fixed DESC, clause IN (SELECT unnest(ids) FROM start) DESC, worth DESC, rarity
    LOOP
        together := picsearch._tsquery(picsearch._conjunction(patterns || q.clauses[next.clause], q.excluded::text));
        IF EXISTS (SELECT FROM picsearch._containing(together, predicate, passing_ids)) THEN
            kept := kept || next.clause;
            patterns := patterns || q.clauses[next.clause];
        ELSIF next.fixed THEN
            RETURN NULL;
        END IF;
    END LOOP;
    RETURN picsearch._keeping(q, kept);
END $$;
