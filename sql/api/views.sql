-- The public views. They are replaced in place, so a column may be added at the end, but never changed.

CREATE OR REPLACE VIEW picsearch.tfidf AS
SELECT p.key AS picture, t.name AS tag, tf, idf, tfidf
FROM picsearch.terms t
JOIN picsearch.links l ON l.term = t.id
-- The last two conditions always hold. They let a lookup by key find its links in the index.
JOIN picsearch.pictures p ON p.key = l.key AND l.size = cardinality(p.terms) AND l.term = ANY (p.terms)
-- Counting a tag's pictures anew for each link would be quadratic. This subquery is planned alone, and its first two
-- steps give one row that the planner takes for ten of one value. So it memoizes the count, whatever the join order.
CROSS JOIN LATERAL (
    SELECT uses, (SELECT picsearch._count_pictures()) AS pictures
    FROM unnest(array_fill(t.folded, '{1}')) ten (folded), LATERAL (SELECT ten.folded OFFSET 0) one, LATERAL (
        SELECT count(*) AS uses FROM picsearch.terms spelling JOIN picsearch.links ON links.term = spelling.id
        WHERE spelling.field = picsearch._tag_field() AND spelling.folded = one.folded) counted
    OFFSET 0) rarity
CROSS JOIN picsearch._tfidf(l.size, rarity.uses, rarity.pictures)
WHERE t.field = picsearch._tag_field();
COMMENT ON VIEW picsearch.tfidf IS
    'Each link between a picture and a tag, live: tf = 1 / tags(picture), idf = ln(pictures / pictures(tag))';

CREATE OR REPLACE VIEW picsearch.similar_pictures AS
SELECT p.key AS picture, neighbour.rank, neighbour.key AS similar_picture, neighbour.score
FROM picsearch.picture_lists l JOIN picsearch.pictures p ON p.id = l.picture, LATERAL (
    SELECT row_number() OVER (ORDER BY picsearch._rounded(n.score) DESC, q.key)::integer AS rank, q.key,
           picsearch._rounded(n.score) AS score
    FROM unnest(l.neighbours, l.scores) n (id, score),
         LATERAL (SELECT key FROM picsearch.pictures WHERE id = n.id OFFSET 0) q) neighbour
WHERE l.run = (SELECT picsearch._live());
COMMENT ON VIEW picsearch.similar_pictures IS 'Each picture''s most similar pictures by tags, from the live run';

CREATE OR REPLACE VIEW picsearch.similar_tags AS
SELECT l.name AS tag, neighbour.rank, neighbour.name AS similar_tag, neighbour.score
FROM picsearch.tag_lists l, LATERAL (
    SELECT row_number() OVER (ORDER BY n.place)::integer AS rank, t.name, n.score::double precision
    FROM unnest(l.neighbours, l.scores) WITH ORDINALITY n (id, score, place),
         LATERAL (SELECT name FROM picsearch.terms WHERE id = n.id OFFSET 0) t) neighbour
WHERE l.run = (SELECT picsearch._live());
COMMENT ON VIEW picsearch.similar_tags IS
    'Each tag''s most similar tags, from the live run, in their most used spellings';

CREATE OR REPLACE VIEW picsearch.picture_hashes AS
SELECT p.key AS picture, i.hash16, c.code, c.space || '@' || c.version AS projection, i.descriptor
FROM picsearch.pictures p
LEFT JOIN picsearch.images i ON i.picture = p.id
LEFT JOIN picsearch._first_code(p.id) c ON true
WHERE i.hash16 IS NOT NULL OR c.code IS NOT NULL;
COMMENT ON VIEW picsearch.picture_hashes IS
    'Each picture''s signatures. Compare two codes only if their projection is the same';
