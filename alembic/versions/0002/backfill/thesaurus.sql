-- A noun was stored as the server's stem, a slash, and the word without its last letters e, i, s and y.
-- It becomes each word that those two halves fit, so that no noun depends on the server's version.
WITH old AS (
    DELETE FROM picsearch.thesaurus RETURNING *
), nouns AS MATERIALIZED (
    SELECT DISTINCT narrower, picsearch._noun(coalesce(word, root)) AS noun
    FROM (SELECT DISTINCT narrower FROM old) stored, split_part(narrower, '/', 1) stems,
         substr(narrower, length(stems) + 2) root
    LEFT JOIN LATERAL (
        SELECT word FROM unnest('{"", e, y, i, s, ee, ey, ie, se, ss, sy, ese, ess, ise, iss, sis, sse, ssy, eye, eese,
                                  esis, ysis, issy}'::text[]) ending, concat(root, ending) word,
                         substring(word COLLATE "default" FROM '[[:alnum:]]*$') last_word
        WHERE coalesce((ts_lexize('pg_catalog.english_stem', last_word))[1], last_word) = split_part(stems, ' ', -1)
    ) fitting ON true)
INSERT INTO picsearch.thesaurus (narrower, broader, name)
SELECT noun, picsearch._noun(picsearch.fold(name)), name FROM old JOIN nouns USING (narrower)
ORDER BY 1, 2, 3 ON CONFLICT DO NOTHING;

SELECT picsearch._refile_tags();
