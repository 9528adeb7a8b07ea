-- The runs that pruned before this revision did not store which links they kept.
UPDATE picsearch.picture_lists l SET kept_terms = ARRAY(
    SELECT term FROM (
        SELECT t.id AS term, tfidf, coalesce((r.statistics #> '{tfidf, 0}')::float8, min(tfidf) OVER ()) AS low,
               coalesce((r.statistics #> '{tfidf, 1}')::float8, max(tfidf) OVER ()) AS high
        FROM picsearch.pictures p JOIN picsearch.terms t ON t.id = ANY (p.terms)
        JOIN picsearch.tag_lists counted ON counted.run = r.id AND counted.tag = t.folded,
             picsearch._tfidf(cardinality(p.terms), counted.pictures, (r.counts -> 'pictures')::bigint)
        WHERE p.id = l.picture) links
    WHERE tfidf - low >= (r.settings -> 'prune')::float8 * (high - low))
FROM picsearch.run_log r WHERE r.id = l.run AND r.settings -> 'prune' <> 'null';
