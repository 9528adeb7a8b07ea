-- Similar pictures.

CREATE OR REPLACE FUNCTION picsearch.similar_page(
    picture text[] DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code', max_hits integer DEFAULT 20,
    cutoff text DEFAULT 'auto', filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', tags text[] DEFAULT NULL,
    cursor text DEFAULT NULL, unlike text[] DEFAULT NULL, look jsonb DEFAULT NULL,
    collapse text DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT key, score, title, attributes, reason, via, threshold, hit.cursor FROM picsearch._list(
        ('similar', NULL, NULL, picture, unlike, tags, look, by, signature, metric, cutoff, filter, NULL, collapse,
         NULL), $9 COLLATE "default", max_hits) hit
$$;
COMMENT ON FUNCTION picsearch.similar_page IS
    'As similar, but an empty page is one row with no key, which still tells the threshold';

CREATE OR REPLACE FUNCTION picsearch.similar(
    picture text DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code', max_hits integer DEFAULT 20,
    cutoff anycompatible DEFAULT 'auto'::text, filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine',
    tags text[] DEFAULT NULL, cursor text DEFAULT NULL, unlike text[] DEFAULT NULL, look jsonb DEFAULT NULL,
    collapse text DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.similar_page(
        array_remove(ARRAY[picture], NULL), by, signature, max_hits, cutoff::text, filter, metric, tags, $9,
        unlike, look, collapse) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.similar(
    text, text, text, integer, anycompatible, jsonb, text, text[], text, text[], jsonb, text)
    IS 'The pictures most like a stored picture, or like the tags or the look of another, best first';

-- An untyped literal, a null and a call without `picture` all go to the function above.
CREATE OR REPLACE FUNCTION picsearch.similar(
    picture text[], by text DEFAULT 'both', signature text DEFAULT 'code', max_hits integer DEFAULT 20,
    cutoff anycompatible DEFAULT 'auto'::text, filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine',
    tags text[] DEFAULT NULL, cursor text DEFAULT NULL, unlike text[] DEFAULT NULL, look jsonb DEFAULT NULL,
    collapse text DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.similar_page(
        picture, by, signature, max_hits, cutoff::text, filter, metric, tags, $9, unlike, look, collapse) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.similar(
    text[], text, text, integer, anycompatible, jsonb, text, text[], text, text[], jsonb, text)
    IS 'The pictures most like several stored pictures, best first';
